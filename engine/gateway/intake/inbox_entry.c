#include "engine/gateway/intake/inbox_entry.h"

#include "stdlib/base/json_writer.h"

RECORD(attachment, FIELD(attachment, name), FIELD(attachment, media_type), FIELD(attachment, size),
       FIELD(attachment, reference));
RECORD(inbox_entry, FIELD(inbox_entry, row), FIELD(inbox_entry, event), FIELD(inbox_entry, sender),
       FIELD(inbox_entry, agent), FIELD(inbox_entry, matched_by),
       FIELD_RECORD(inbox_entry, request, turn_request),
       FIELD_RECORD(inbox_entry, origin, destination),
       FIELD_LIST(inbox_entry, attachments, attachment), FIELD(inbox_entry, reply));

#define TEXT_FIELD(key, member)                                                                    \
    {                                                                                              \
        key, offsetof(struct inbox_entry, member)                                                  \
    }

/* These names, and those below, are part of the stored format. */
static const struct {
    const char *key;
    size_t offset;
} text_fields[] = {
    TEXT_FIELD("text", request.text),       TEXT_FIELD("sender", sender),
    TEXT_FIELD("speaker", request.speaker), TEXT_FIELD("extraPrompt", request.extra_prompt),
    TEXT_FIELD("why", request.why),         TEXT_FIELD("channel", origin.channel),
    TEXT_FIELD("account", origin.account),  TEXT_FIELD("chat", origin.chat),
    TEXT_FIELD("thread", origin.thread),    TEXT_FIELD("replyTo", origin.reply_to),
    TEXT_FIELD("via", request.via),         TEXT_FIELD("senderName", request.sender_name),
};

void inbox_entry_encode(struct buf *out, const struct inbox_entry *entry)
{
    json_open_object(out, NULL);
    for (size_t i = 0; i < COUNT_OF(text_fields); i++) {
        const struct str *text = (const void *)((const char *)entry + text_fields[i].offset);
        if (text->len)
            json_put_str(out, text_fields[i].key, *text);
    }
    json_put_bool(out, "trusted", entry->request.trusted);
    json_put_bool(out, "toRoom", entry->request.to_room);
    json_put_int(out, "resetBefore", (int64_t)entry->request.reset_before_ms);
    json_put_strs(out, "withheldTools", &entry->request.withheld_tools);
    json_open_array(out, "attachments");
    VEC_EACH (file, &entry->attachments) {
        json_open_object(out, NULL);
        json_put_str(out, "name", file->name);
        json_put_str(out, "mediaType", file->media_type);
        json_put_int(out, "size", (int64_t)file->size);
        json_put_str(out, "reference", file->reference);
        json_close_object(out);
    }
    buf_add(out, STR("]}"));
}

void inbox_entry_decode(struct inbox_entry *entry, struct json_object *json, struct arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(text_fields); i++) {
        struct str *text = (void *)((char *)entry + text_fields[i].offset);
        *text = json_get_str(json, text_fields[i].key);
    }
    entry->request.trusted = json_get_bool(json, "trusted");
    entry->request.to_room = json_get_bool(json, "toRoom");
    entry->request.reset_before_ms = (uint64_t)json_get_int(json, "resetBefore", 0);
    struct json_object *withheld = json_get(json, "withheldTools");
    for (size_t i = 0; i < json_count(withheld); i++)
        strs_push(arena, &entry->request.withheld_tools, json_str(json_at(withheld, i)));
    struct json_object *files = json_get(json, "attachments");
    for (size_t i = 0; i < json_count(files); i++) {
        struct json_object *file = json_at(files, i);
        *VEC_PUSH(arena, &entry->attachments) = (struct attachment){
            json_get_str(file, "name"), json_get_str(file, "mediaType"),
            (uint64_t)json_get_int(file, "size", 0), json_get_str(file, "reference")};
    }
}
