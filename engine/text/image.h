/* Pictures, in the form that providers take. */
#ifndef OCL_TEXT_IMAGE_H
#define OCL_TEXT_IMAGE_H

#include "stdlib/base/str.h"

/* The media type of a PNG, JPEG, GIF or WebP file, by its first bytes; otherwise empty. */
struct str image_media_type(struct str bytes);

#endif
