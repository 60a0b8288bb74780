#include "engine/text/image.h"

struct str image_media_type(struct str bytes)
{
    if (str_starts_with(bytes, STR("\x89PNG\r\n\x1a\n")))
        return STR("image/png");
    if (str_starts_with(bytes, STR("\xff\xd8\xff")))
        return STR("image/jpeg");
    if (str_starts_with(bytes, STR("GIF87a")) || str_starts_with(bytes, STR("GIF89a")))
        return STR("image/gif");
    if (str_starts_with(bytes, STR("RIFF")) && str_starts_with(str_skip(bytes, 8), STR("WEBP")))
        return STR("image/webp");
    return STR("");
}
