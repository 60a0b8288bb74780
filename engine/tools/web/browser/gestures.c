#include "engine/tools/web/browser/gestures.h"

#include "engine/tools/web/browser/keys.h"
#include "stdlib/base/json_writer.h"

enum { DEFAULT_WAIT_MS = 1000 };

static void queue(struct action *action, const char *method, const struct buf *params)
{
    struct arena *arena = &action->run->arena;
    *VEC_PUSH(arena, &action->inputs) =
        (struct chromium_command){.method = method, .params = arena_copy(arena, buf_str(params))};
}

static void send_queued(struct action *action, UNUSED struct json_object *result)
{
    action->has_acted = true;
    if (!action->inputs.count) {
        action_show_outcome(action, NULL);
        return;
    }
    const struct chromium_command *input = action->inputs.items++;
    action->inputs.count--;
    action_send(action, input->method, input->params, send_queued);
}

static void queue_mouse(struct action *action, const char *type, struct json_object *point,
                        int clicks)
{
    AUTO(buf_release) struct buf params = {0};
    json_put_str(&params, "type", str_from(type));
    json_put_int(&params, "x", json_get_int(point, "x", 0));
    json_put_int(&params, "y", json_get_int(point, "y", 0));
    json_put_str(&params, "button", clicks ? STR("left") : STR("none"));
    json_put_int(&params, "clickCount", clicks);
    queue(action, "Input.dispatchMouseEvent", &params);
}

static bool queue_key(struct action *action, struct str chord)
{
    for (int down = 1; down >= 0; down--) {
        AUTO(buf_release) struct buf params = {0};
        if (!keys_put_event(&params, chord, down))
            return false;
        queue(action, "Input.dispatchKeyEvent", &params);
    }
    return true;
}

static void hover(struct action *action, struct json_object *point)
{
    queue_mouse(action, "mouseMoved", point, 0);
    send_queued(action, NULL);
}

static void click(struct action *action, struct json_object *point)
{
    int last = json_get_bool(action->run->arguments, "doubleClick") ? 2 : 1;
    queue_mouse(action, "mouseMoved", point, 0);
    for (int clicks = 1; clicks <= last; clicks++) {
        queue_mouse(action, "mousePressed", point, clicks);
        queue_mouse(action, "mouseReleased", point, clicks);
    }
    send_queued(action, NULL);
}

/* The field has the focus, and what it held is selected. */
static void type(struct action *action, struct json_object *field)
{
    struct json_object *arguments = action->run->arguments;
    AUTO(buf_release) struct buf params = {0};
    json_put_str(&params, "text", json_get_str(arguments, "text"));
    if (!json_get_bool(field, "filled"))
        queue(action, "Input.insertText", &params);
    if (json_get_bool(arguments, "submit"))
        queue_key(action, STR("Enter"));
    send_queued(action, NULL);
}

static void press(struct action *action, UNUSED struct json_object *focused)
{
    if (queue_key(action, json_get_str(action->run->arguments, "key")))
        send_queued(action, NULL);
    else
        action_fail(action, "\"key\" must be one character or a name such as Enter, Tab, Escape or "
                            "ArrowDown, perhaps after Control+ or Shift+");
}

static void linger(struct action *action, UNUSED struct json_object *result)
{
    action_await_calm(action, json_get_int(action->run->arguments, "timeMs", DEFAULT_WAIT_MS),
                      action_show_page);
}

static const struct {
    const char *kind;
    const char *preparation; /* a function of page.js, whose result the step gets */
    action_step *step;
} gestures[] = {
    {"click", "locate", click}, {"hover", "locate", hover},        {"type", "edit", type},
    {"press", "focus", press},  {"select", "select", send_queued}, {"wait", NULL, linger},
};

void gesture_make(struct action *action, UNUSED struct json_object *result)
{
    struct str kind = json_get_str(action->run->arguments, "kind");
    size_t i = 0;
    while (i < COUNT_OF(gestures) && !str_is(kind, gestures[i].kind))
        i++;
    if (i == COUNT_OF(gestures))
        action_fail(action, "\"kind\" is required");
    else if (gestures[i].preparation)
        action_call(action, gestures[i].preparation, gestures[i].step);
    else
        gestures[i].step(action, NULL);
}
