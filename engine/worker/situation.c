#include "engine/worker/situation.h"

#include "stdlib/base/json_writer.h"

#include <time.h>

#define ONLY_TEXT "Your tool calls, their results and your reasoning are not shown."
#define UNATTENDED "This turn was started by a schedule, and nobody is there to answer questions. "
#define REPORTED                                                                                   \
    UNATTENDED "Your reply is sent to a chat. If there is nothing to report, reply with just "     \
               "NO_REPLY, and nothing is sent."

static void describe_chat(struct buf *out, const struct turn_request *turn)
{
    buf_add(out, turn->to_room ? STR("This is a group chat") : STR("This is a direct chat"));
    buf_add(out, turn->via.len ? STR(" on ") : STR(""));
    json_add_escaped(out, turn->via);
    buf_add(out, turn->to_room ? STR(". Each message has its sender's name. ") : STR(". "));
    buf_add(out, turn->trusted
                     ? STR("The operator trusts this sender. ")
                     : STR("The sender is a guest, and does not speak for the operator. "));
    buf_add(out, STR("Only the message that ends your turn is sent, so put the whole answer in "
                     "it. " ONLY_TEXT));
    if (turn->to_room)
        buf_add(out, STR(" To say nothing, reply with just NO_REPLY."));
}

void situation_write(struct buf *out, const struct turn_request *turn, struct str zone)
{
    static const char *const others[] = {
        [AUDIENCE_CLIENT] = "The operator writes through the API, and gets the message that ends "
                            "your turn. " ONLY_TEXT,
        [AUDIENCE_AGENT] = ONLY_TEXT,
        [AUDIENCE_REPORT] = REPORTED,
        [AUDIENCE_HEARTBEAT] = REPORTED,
        [AUDIENCE_NOBODY] = UNATTENDED "Your reply is not sent to anyone.",
    };
    if (turn->audience == AUDIENCE_CHAT)
        describe_chat(out, turn);
    else
        buf_add(out, str_from(others[turn->audience]));
    buf_add(out, STR(" The gateway starts each message with the date and time"));
    buf_add(out, zone.len ? STR(" in ") : STR(""));
    json_add_escaped(out, zone);
    buf_add(out, STR(", in brackets; write none yourself."));
}

struct str situation_stamp(struct arena *arena, const struct turn_request *turn)
{
    char text[64];
    struct tm now;
    localtime_r(&(time_t){time(NULL)}, &now);
    struct str when = {text, strftime(text, sizeof text, "%a %Y-%m-%d %H:%M %Z", &now)};
    return ARENA_CONCAT(arena, when, turn->sender_name.len ? STR(", from ") : STR(""),
                        turn->sender_name);
}
