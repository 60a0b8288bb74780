/* A search service's wire format. A new one is one file and one row in engines.def. */
#ifndef OCL_TOOLS_WEB_SEARCH_ENGINE_H
#define OCL_TOOLS_WEB_SEARCH_ENGINE_H

#include "stdlib/base/buf.h"
#include "stdlib/base/json_reader.h"

struct search_query {
    struct str text;
    unsigned count;
    struct str country; /* these may be empty */
    struct str language;
    struct str freshness; /* day, week, month or year */
};

struct search_engine {
    const char *name;
    const char *key_header; /* NULL if it needs no key */
    const char *path;       /* below the base URL */
    const char *snippet;    /* the member of a hit that has it, beside "title" and "url" */
    const char *date;
    const char *forbidden; /* what to tell the operator about HTTP 403, or NULL */

    void (*add_parameters)(struct buf *url, const struct search_query *query);
    /* Finds the list of hits, which may be NULL. False if the answer tells of a failure. */
    bool (*find_hits)(struct json_object *answer, struct json_object **hits, struct error *error);
};

#define SEARCH_ENGINE(name) extern const struct search_engine name##_search;
#include "engine/tools/web/search/engines.def"
#undef SEARCH_ENGINE

#endif
