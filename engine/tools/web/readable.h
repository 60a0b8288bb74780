/* What a reader would see of an HTML page, as Markdown or plain text: its main part if it marks
 * one, without menus, scripts or hidden elements. */
#ifndef OCL_TOOLS_WEB_READABLE_H
#define OCL_TOOLS_WEB_READABLE_H

#include "stdlib/base/record.h"

/* The input of the filter "readable". */
struct readable_request {
    struct str html; /* UTF-8 */
    struct str url;  /* that links are relative to */
    bool markdown;
    uint64_t enough_bytes; /* of text, after which it stops */
};

/* Its output. */
struct readable_page {
    struct str title;
    struct str text;
};

extern const struct record readable_request_record;
extern const struct record readable_page_record;

#endif
