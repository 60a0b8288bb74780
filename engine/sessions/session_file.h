/* One session as JSON Lines: a header with the format's version and the session's key, then a line
 * for each message. All lines of an append but its last say "more": true, so one that was cut off
 * can be told, and is not part of the session. */
#ifndef OCL_SESSIONS_SESSION_FILE_H
#define OCL_SESSIONS_SESSION_FILE_H

#include "engine/wire/storage.h"
#include "stdlib/base/error.h"

#include <sys/types.h>

struct session_file {
    int fd;
    struct str name;    /* for messages */
    struct str session; /* empty if the file has no header yet */
    int64_t version;
    off_t start; /* of the first message */
    off_t end;   /* of the last whole append */
    off_t size;
    bool lacks_newline; /* as some editors save it */
};

/* Distinct for each key, readable, and safe on any file system. */
struct str session_file_name(struct arena *arena, struct str session, bool one_off);
bool session_file_is_named(struct str name, bool one_off);
/* That name up to its first dot. */
struct str session_file_stem(struct arena *arena, struct str session);
struct str session_file_name_of_stem(struct arena *arena, struct str stem, bool one_off);

/* With the newline. An export has the same headers. */
void session_header_put(struct buf *out, struct str session, bool one_off);

/* Given fd and name, the first fills in session, version, start and size, and the second the rest.
 */
MUST_USE bool session_file_read_header(struct session_file *file, struct arena *arena,
                                       struct error *error);
MUST_USE bool session_file_find_end(struct session_file *file, struct error *error);

MUST_USE bool session_file_read(const struct session_file *file, uint64_t cursor,
                                struct arena *arena, struct store_answer *answer,
                                struct error *error);
/* Does not sync the lines. After a failure, cut the file back to its end. */
MUST_USE bool session_file_append(const struct session_file *file, const struct store_order *order,
                                  struct error *error);

#endif
