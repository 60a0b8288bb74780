#include "engine/wire/storage.h"

const char *const store_verb_names[] = {"append", "read", "list", "remove", "fetch", NULL};

RECORD(blob, FIELD(blob, sha256), FIELD(blob, bytes));
RECORD(store_order, FIELD_ENUM(store_order, verb, store_verb_names), FIELD(store_order, session),
       FIELD(store_order, one_off), FIELD(store_order, lines), FIELD_LIST(store_order, blobs, blob),
       FIELD(store_order, sha256), FIELD(store_order, active_ms), FIELD(store_order, cursor),
       FIELD(store_order, limit), FIELD(store_order, oldest_first),
       FIELD(store_order, skip_damaged));
RECORD(session_entry, FIELD(session_entry, session), FIELD(session_entry, active_ms),
       FIELD(session_entry, one_off));
RECORD(store_answer, FIELD(store_answer, lines), FIELD(store_answer, cursor),
       FIELD(store_answer, bytes), FIELD_LIST(store_answer, sessions, session_entry),
       FIELD(store_answer, total));
RECORD(store_request, FIELD(store_request, call), FIELD_RECORD(store_request, order, store_order));
RECORD(store_reply, FIELD(store_reply, call), FIELD(store_reply, failure),
       FIELD_RECORD(store_reply, answer, store_answer));
