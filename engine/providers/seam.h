/* Some servers end an event's text in the middle of a character: between its bytes, or between the
 * two escapes of a surrogate pair. Neither half is valid JSON text, so the first is moved to the
 * second before they are parsed. The zero value is ready for use. */
#ifndef OCL_PROVIDERS_SEAM_H
#define OCL_PROVIDERS_SEAM_H

#include "stdlib/base/buf.h"

struct seam {
    char half[sizeof "\\ud83d"];
    size_t half_len;
    struct buf mended;
};

/* The event itself, or a mended copy that lasts until the next call. */
struct str seam_mend(struct seam *seam, struct str event);
void seam_release(struct seam *seam);

#endif
