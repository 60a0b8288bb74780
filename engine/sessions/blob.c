#include "engine/sessions/blob.h"

#include "engine/text/base64.h"
#include "engine/text/crypto.h"

static void detach_part(struct part *part, struct arena *arena, struct blobs *blobs)
{
    AUTO(buf_release) struct buf bytes = {0};
    /* The decoder skips spaces, and stops at a dash. */
    if (!base64_decode(&bytes, part->base64) || (bytes.len + 2) / 3 * 4 != part->base64.len)
        return;
    part->base64 = STR("");
    part->blob = (struct blob_name){sha256_hex(arena, buf_str(&bytes)), bytes.len};
    *VEC_PUSH(arena, blobs) = (struct blob){part->blob.sha256, arena_copy(arena, buf_str(&bytes))};
}

void blob_detach(struct message *message, struct arena *arena, struct blobs *blobs)
{
    if (!message_find(message, PART_PICTURE) && !message_find(message, PART_FILE))
        return;
    const struct parts borrowed = message->parts;
    message->parts = (struct parts){0};
    message_add_parts(arena, message, &borrowed);
    VEC_EACH (part, &message->parts) {
        if (part_is_media(part) && part->base64.len)
            detach_part(part, arena, blobs);
    }
}

bool blob_attach(struct part *part, struct str bytes, struct arena *arena)
{
    if (bytes.len != part->blob.size || !str_eq(sha256_hex(arena, bytes), part->blob.sha256))
        return false;
    part->base64 = base64_text(arena, bytes);
    return true;
}

uint64_t blob_size(const struct part *part)
{
    return part->base64.len ? part->base64.len / 4 * 3 : part->blob.size;
}
