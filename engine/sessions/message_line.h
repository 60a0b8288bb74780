/* A message as every store keeps it: one JSON object on one line. */
#ifndef OCL_SESSIONS_MESSAGE_LINE_H
#define OCL_SESSIONS_MESSAGE_LINE_H

#include "engine/wire/message.h"
#include "stdlib/base/error.h"

/* "text" has all that the message says in words. "parts" is there unless that is all there is.
 * A part that holds its bytes has them as "base64", and any other names its blob. */
void message_put_line(struct buf *out, const struct message *message);

/* Also reads version 1 of the format, which had "images", "calls" and "replay" for "parts". */
MUST_USE bool message_read_line(struct message *message, struct str line, struct arena *arena,
                                struct error *error);
/* The same, but any base64 goes to an arena of its own, for a caller who may not keep it. */
MUST_USE bool message_read_line_apart(struct message *message, struct str line, struct arena *arena,
                                      struct arena *for_base64, struct error *error);

#endif
