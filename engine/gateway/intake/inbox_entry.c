#include "engine/gateway/intake/inbox_entry.h"

#include "stdlib/base/json_writer.h"

RECORD(attachment, FIELD(attachment, name), FIELD(attachment, media_type), FIELD(attachment, size),
       FIELD(attachment, reference));

/* So many fields come first that are not in the JSON. */
enum { FIELDS_BESIDE_JSON = 12 };

static const struct field fields[] = {
    FIELD(inbox_entry, row),
    FIELD(inbox_entry, event),
    FIELD(inbox_entry, agent),
    FIELD(inbox_entry, matched_by),
    FIELD(inbox_entry, reply),
    FIELD_ENUM(inbox_entry, halt, outcome_names),
    FIELD(inbox_entry, request.session),
    FIELD(inbox_entry, request.turn),
    FIELD(inbox_entry, request.replay),
    FIELD(inbox_entry, request.moved),
    FIELD(inbox_entry, request.calls_unstarted),
    FIELD_ENUM(inbox_entry, request.streaming, streaming_names),

    /* These names are part of the stored format. */
    [FIELDS_BESIDE_JSON] = FIELD_AS(inbox_entry, request.text, "text"),
    FIELD_AS(inbox_entry, request.speaker, "speaker"),
    FIELD_AS(inbox_entry, request.sender_name, "sender_name"),
    FIELD_AS(inbox_entry, request.via, "via"),
    FIELD_AS(inbox_entry, request.extra_prompt, "extra_prompt"),
    FIELD_AS(inbox_entry, request.why, "why"),
    FIELD_AS(inbox_entry, request.trusted, "trusted"),
    FIELD_AS(inbox_entry, request.to_room, "to_room"),
    FIELD_AS(inbox_entry, request.withheld_tools, "withheld_tools"),
    FIELD_AS(inbox_entry, request.reset_before_ms, "reset_before"),
    FIELD_AS(inbox_entry, origin.channel, "channel"),
    FIELD_AS(inbox_entry, origin.account, "account"),
    FIELD_AS(inbox_entry, origin.chat, "chat"),
    FIELD_AS(inbox_entry, origin.thread, "thread"),
    FIELD_AS(inbox_entry, origin.reply_to, "reply_to"),
    FIELD(inbox_entry, sender),
    FIELD_LIST(inbox_entry, attachments, attachment),
};

const struct record inbox_entry_record = {sizeof(struct inbox_entry), fields, COUNT_OF(fields)};
static const struct record json_record = {sizeof(struct inbox_entry), fields + FIELDS_BESIDE_JSON,
                                          COUNT_OF(fields) - FIELDS_BESIDE_JSON};

void inbox_entry_encode(struct buf *out, const struct inbox_entry *entry)
{
    json_open_object(out, NULL);
    record_put_json(out, &json_record, entry);
    json_close_object(out);
}

void inbox_entry_decode(struct inbox_entry *entry, struct json_object *json, struct arena *arena)
{
    record_read_json(json, &json_record, arena, entry);
}
