#include "engine/memory/order.h"

static const char *const action_names[] = {"search", "get", "store", "delete", NULL};

RECORD(memory_order, FIELD_ENUM(memory_order, action, action_names), FIELD(memory_order, text),
       FIELD(memory_order, path), FIELD(memory_order, scope), FIELD(memory_order, model),
       FIELD(memory_order, vector), FIELD(memory_order, first_line),
       FIELD(memory_order, line_count));
RECORD(memory_caller, FIELD(memory_caller, agent), FIELD(memory_caller, session),
       FIELD(memory_caller, guest), FIELD(memory_caller, readable), FIELD(memory_caller, writable));
RECORD(memory_hit, FIELD(memory_hit, path), FIELD(memory_hit, scope), FIELD(memory_hit, text),
       FIELD(memory_hit, author), FIELD(memory_hit, written), FIELD(memory_hit, by_guest),
       FIELD(memory_hit, first_line), FIELD(memory_hit, last_line), FIELD(memory_hit, nearness),
       FIELD(memory_hit, coverage), FIELD(memory_hit, keyword_rank));
RECORD(memory_answer, FIELD_LIST(memory_answer, hits, memory_hit),
       FIELD(memory_answer, incomplete));
