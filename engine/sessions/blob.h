/* Takes the bytes of pictures and files out of a message that is stored, and puts them back. */
#ifndef OCL_SESSIONS_BLOB_H
#define OCL_SESSIONS_BLOB_H

#include "engine/wire/message.h"
#include "engine/wire/storage.h"

/* Adds the message's bytes to blobs, and gives it parts of its own that name them. What a client
 * passed off as base64 stays in its part, since it could not be given back as it came. */
void blob_detach(struct message *message, struct arena *arena, struct blobs *blobs);

/* Returns false, and leaves the part as it is, unless these are the bytes that it names. */
MUST_USE bool blob_attach(struct part *part, struct str bytes, struct arena *arena);

/* Of a part's bytes, whether it holds or names them. */
uint64_t blob_size(const struct part *part);

#endif
