#include "engine/tools/web/browser/action.h"

#include "engine/os/clock.h"
#include "engine/tools/web/untrusted.h"
#include "stdlib/base/json_writer.h"

enum {
    ACTION_MS = 45000,
    LOADING_MS = 10000, /* the longest wait for a page to load */
    REQUESTS_MS = 2000, /* and for requests after that, since some never end */
    CALM_MS = 60,
    MAX_INTERRUPTIONS = 3,
};

EMBED(browser_script, "engine/tools/web/browser/page.js");

void action_end(struct action *action)
{
    chromium_forget(action->chromium, action->command);
    browser_leave(&action->visitor);
    timer_release(&action->wake);
}

void action_fail(struct action *action, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct str reason = arena_vprintf(&action->run->arena, format, args);
    va_end(args);
    action_end(action);
    tool_fail(action->run, "%s", reason.ptr);
}

/* The page went away under a command, by navigating or closing. What matters is where it led. */
static void on_interrupted(struct action *action, struct str why)
{
    if (!action->has_acted || ++action->interruptions > MAX_INTERRUPTIONS)
        action_fail(action, "%s", str_ptr(why));
    else
        action_show_outcome(action, NULL);
}

static void on_reply(void *context, struct json_object *result, struct str failure)
{
    struct action *action = context;
    if (!action->visitor.tab)
        return;
    if (result)
        action->next(action, result);
    else
        on_interrupted(action, failure);
}

void action_send(struct action *action, const char *method, struct str params, action_step *next)
{
    const struct tab *tab = action->visitor.tab;
    action->wait = WAITING_FOR_REPLY;
    action->next = next;
    action->session = arena_copy(&action->run->arena, tab_page(tab)->session);
    struct chromium_command command = {action->session, method, params, on_reply, action};
    action->command = chromium_send(tab->chromium, &command);
    timer_start(&action->wake, action->deadline_ms - clock_steady_ms());
}

static void on_script_result(struct action *action, struct json_object *result)
{
    struct json_object *value = json_get(json_get(result, "result"), "value");
    struct str error = value ? json_get_str(value, "error") : STR("the page cannot be read");
    if (error.len)
        action_fail(action, "%s", error.ptr);
    else
        action->after_script(action, value);
}

static void on_world(struct action *action, struct json_object *world)
{
    AUTO(buf_release) struct buf params = {0};
    json_put_str(&params, "functionDeclaration", str_from(browser_script));
    json_put_int(&params, "executionContextId", json_get_int(world, "executionContextId", 0));
    json_put_bool(&params, "returnByValue", true);
    json_open_array(&params, "arguments");
    json_open_object(&params, NULL);
    json_open_object(&params, "value");
    json_put_str(&params, "call", action->script_call);
    json_put_int(&params, "nextRef", action->visitor.tab->next_ref);
    json_put_int(&params, "enough", (int64_t)untrusted_bytes_needed(action->run));
    json_put_raw(&params, "args", json_text(action->run->arguments));
    buf_add(&params, STR("}}]"));
    action_send(action, "Runtime.callFunctionOn", buf_str(&params), on_script_result);
}

void action_call(struct action *action, const char *function, action_step *next)
{
    AUTO(buf_release) struct buf params = {0};
    json_put_str(&params, "frameId", tab_page(action->visitor.tab)->target);
    json_put_str(&params, "worldName", STR("ocl-engine"));
    action->script_call = str_from(function);
    action->after_script = next;
    action_send(action, "Page.createIsolatedWorld", buf_str(&params), on_world);
}

static void resume_when_calm(struct action *action, action_step *next)
{
    action->wait = WAITING_FOR_CALM;
    action->next = next;
    timer_soon(&action->wake);
}

void action_await_calm(struct action *action, int64_t delay_ms, action_step *next)
{
    action->has_acted = true;
    action->calm_from_ms = clock_steady_ms() + delay_ms;
    resume_when_calm(action, next);
}

static int64_t calm_at_ms(const struct action *action)
{
    const struct tab *tab = action->visitor.tab;
    int64_t from_ms = action->calm_from_ms;
    if (tab_page(tab)->loading)
        return from_ms + LOADING_MS;
    if (tab_page(tab)->loaded_ms > from_ms)
        from_ms =
            tab_page(tab)->loaded_ms < from_ms + LOADING_MS ? tab_page(tab)->loaded_ms : from_ms;
    int64_t calm_ms = (tab->changed_ms > from_ms ? tab->changed_ms : from_ms) + CALM_MS;
    bool busy = tab->relay.count || tab->document_due;
    return busy || calm_ms > from_ms + REQUESTS_MS ? from_ms + REQUESTS_MS : calm_ms;
}

static void take_turn(struct action *action, struct tab *tab)
{
    tab->accept_dialogs = json_get_bool(action->run->arguments, "accept");
    tab->document_due = false;
    tab->dialog = tab->load_failure = (struct error){0};
    action->next(action, NULL);
}

static void on_wake(void *context)
{
    struct action *action = context;
    struct tab *tab = action->visitor.tab;
    int64_t now_ms = clock_steady_ms();
    if (!tab) {
        action_fail(action, "the browser cannot go on: %s", action->visitor.why_closed.message);
        return;
    }
    if (TAILQ_FIRST(&tab->visitors) != &action->visitor)
        return;
    if (!action->deadline_ms)
        action->deadline_ms = now_ms + ACTION_MS;
    timer_start(&action->wake, action->deadline_ms - now_ms);

    if (now_ms >= action->deadline_ms) {
        browser_close_tab(tab, "the page did not respond, so it was closed");
    } else if (action->wait == WAITING_FOR_TURN && tab_page(tab)) {
        take_turn(action, tab);
    } else if (action->wait == WAITING_FOR_REPLY && !tab_find_page(tab, action->session)) {
        chromium_forget(action->chromium, action->command);
        on_interrupted(action, STR("the page closed"));
    } else if (action->wait == WAITING_FOR_CALM && now_ms < calm_at_ms(action)) {
        timer_start(&action->wake, calm_at_ms(action) - now_ms);
    } else if (action->wait == WAITING_FOR_CALM) {
        action->next(action, NULL);
    }
}

static void on_snapshot(struct action *action, struct json_object *snapshot)
{
    struct tab *tab = action->visitor.tab;
    struct tool_run *run = action->run;
    tab->next_ref = json_get_int(snapshot, "nextRef", tab->next_ref);
    /* The page may have been slow, not calm: then it has stirred again meanwhile. */
    if (action->has_acted && clock_steady_ms() < calm_at_ms(action)) {
        resume_when_calm(action, action_show_page);
        return;
    }
    struct str heading =
        arena_printf(&run->arena, "%s%sTitle: %s\nURL: %s", tab->dialog.message,
                     *tab->dialog.message ? "\n" : "", json_get_str(snapshot, "title").ptr,
                     json_get_str(snapshot, "url").ptr);
    struct str note = tab_page(tab)->loading ? STR("The page is still loading.") : STR("");
    action_end(action);
    untrusted_succeed(run, heading, json_get_str(snapshot, "text"), note);
}

void action_show_page(struct action *action, UNUSED struct json_object *result)
{
    const char *failure = action->visitor.tab->load_failure.message;
    if (*failure)
        action_fail(action, "cannot load the page: %s", failure);
    else
        action_call(action, "snapshot", on_snapshot);
}

void action_show_outcome(struct action *action, UNUSED struct json_object *result)
{
    action_await_calm(action, 0, action_show_page);
}

/* A page that has used up a whole round's time may be stuck in a script. */
static void cancel(struct tool_run *run)
{
    struct action *action = run->state;
    if (action->visitor.tab && action->wait == WAITING_FOR_REPLY)
        browser_close_tab(action->visitor.tab, "an earlier call ran out of time");
    action_end(action);
}

void action_start(struct tool_run *run, struct tab *tab, action_step *first)
{
    struct action *action = ARENA_NEW(&run->arena, struct action);
    *action = (struct action){
        .run = run, .chromium = tab->chromium, .visitor.wake = &action->wake, .next = first};
    run->state = action;
    run->cancel = cancel;
    timer_init(&action->wake, run->host->loop, on_wake, action);
    browser_enter(tab, &action->visitor);
}
