#include "engine/gateway/intake/turn_row.h"

#include "engine/os/clock.h"
#include "stdlib/base/json_writer.h"

static struct str state_of(const struct turn_row *row)
{
    if (row->is_suspended)
        return STR("suspended");
    if (row->halt)
        return row->halt == OUTCOME_STOPPED ? STR("stopping") : STR("suspending");
    return row->runs ? STR("running") : STR("waiting");
}

void turn_row_put(struct buf *json, const struct turn_row *row)
{
    json_open_object(json, NULL);
    json_put_str(json, "id", row->turn);
    json_put_str(json, "state", state_of(row));
    json_put_str(json, "agent", row->agent);
    json_put_str(json, "session", row->session);
    json_put_str(json, "since", CLOCK_TEXT(row->since_ms));
    if (row->node.len)
        json_put_str(json, "node", row->node);
    json_close_object(json);
}
