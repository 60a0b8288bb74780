/* The normal forms of ids, the same for a config and for a message. None of these allocates: the
 * result is part of the argument, static, or written to out. It need not end in a NUL. */
#ifndef OCL_ARTIFACT_IDS_H
#define OCL_ARTIFACT_IDS_H

#include "stdlib/base/unicode.h"

#define DEFAULT_ACCOUNT "default"
#define MAIN_AGENT "main"

enum { ID_SLUG_MAX = 64 };

static inline bool id_is_graphic_ascii(char c)
{
    return (unsigned char)(c - '!') <= '~' - '!';
}

static inline struct str id_trim(struct str raw)
{
    bool bare =
        !raw.len || (id_is_graphic_ascii(raw.ptr[0]) && id_is_graphic_ascii(raw.ptr[raw.len - 1]));
    return bare ? raw : unicode_trim(raw);
}

/* Trimmed and in lower case. out has room for UNICODE_LOWER_GROWTH * raw.len bytes. */
struct str id_fold(struct str raw, char *out);

/* Whether it is not empty and holds only a-z, 0-9, "_" and "-". */
bool id_is_slug(struct str id);

struct str id_agent(struct str raw, char out[static ID_SLUG_MAX]);
struct str id_account(struct str raw, char out[static ID_SLUG_MAX]);

#endif
