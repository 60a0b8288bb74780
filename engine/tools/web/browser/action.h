/* One call of the browser tool, as a chain of steps. A step ends by naming the next, through one of
 * the functions below, or by ending the action. Calls on one tab run in the order they were made.
 */
#ifndef OCL_TOOLS_WEB_BROWSER_ACTION_H
#define OCL_TOOLS_WEB_BROWSER_ACTION_H

#include "engine/tools/tool.h"
#include "engine/tools/web/browser/browser.h"

struct action;

/* result is what the step before asked for, if it asked for anything. */
typedef void action_step(struct action *action, struct json_object *result);

enum action_wait { WAITING_FOR_TURN, WAITING_FOR_REPLY, WAITING_FOR_CALM };

struct action {
    struct tool_run *run;
    struct visitor visitor;              /* its tab is open, and has a page, whenever a step runs */
    VEC(struct chromium_command) inputs; /* that a gesture has yet to send */

    struct chromium *chromium;
    struct timer wake;
    enum action_wait wait;
    action_step *next;
    int64_t deadline_ms;
    int64_t calm_from_ms;
    uint64_t command;
    struct str session;
    struct str script_call;
    action_step *after_script;
    bool has_acted; /* so that a command which is cut short may be the effect of it */
    unsigned interruptions;
};

/* Runs first when the tab is free. */
void action_start(struct tool_run *run, struct tab *tab, action_step *first);

/* Sends a command to the page that is shown. */
void action_send(struct action *action, const char *method, struct str params, action_step *next);

/* Calls a function of page.js with the tool's arguments. If it returns { error }, the action fails.
 */
void action_call(struct action *action, const char *function, action_step *next);

/* Goes on after at least delay_ms, once the page has loaded and its requests have ended, or it is
 * clear that they will not. */
void action_await_calm(struct action *action, int64_t delay_ms, action_step *next);

/* Answers with a snapshot of the page. */
action_step action_show_page;

/* Waits for calm, then does the same. */
action_step action_show_outcome;

/* Frees the tab for the next call. The run must be ended straight afterwards. */
void action_end(struct action *action);
void action_fail(struct action *action, const char *format, ...) PRINTF_LIKE(2);

#endif
