#include "engine/wire/service_requests.h"

RECORD(key_request, FIELD(key_request, secret), FIELD(key_request, refused),
       FIELD(key_request, base_url));

RECORD(message_order, FIELD_RECORD(message_order, to, destination), FIELD(message_order, text));

RECORD(session_order, FIELD(session_order, agent), FIELD(session_order, session),
       FIELD(session_order, text), FIELD(session_order, limit), FIELD(session_order, wait_seconds));
