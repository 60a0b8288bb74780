#include "engine/tools/web/browser/browser.h"

#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/tools/web/web.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>

enum { MAX_TABS = 8 };

struct browser {
    struct tool_host *host;
    struct chromium *chromium;
    TAILQ_HEAD(, tab) tabs; /* the least recently used first */
    unsigned tab_count;
    struct relay others; /* for inner frames and workers, whose tab Chromium does not name */
    struct timer sweep;
};

void browser_close_tab(struct tab *tab, const char *why)
{
    struct browser *browser = tab->browser;
    for (struct visitor *visitor; (visitor = TAILQ_FIRST(&tab->visitors));) {
        TAILQ_REMOVE(&tab->visitors, visitor, in_line);
        visitor->tab = NULL;
        error_format(&visitor->why_closed, 0, "%s", why);
        timer_soon(visitor->wake);
    }
    relay_clear(&tab->relay);
    if (tab->context.len)
        chromium_tell(tab->chromium, "Target.disposeBrowserContext", "browserContextId",
                      tab->context);
    while (tab->page_count)
        tab_remove_page(tab, tab->pages);
    TAILQ_REMOVE(&browser->tabs, tab, by_use);
    browser->tab_count--;
    str_free(&tab->owner);
    str_free(&tab->context);
    free(tab);
    timer_start(&browser->sweep, 0);
}

static struct tab *longest_idle(const struct browser *browser)
{
    struct tab *tab = TAILQ_FIRST(&browser->tabs);
    while (tab && !TAILQ_EMPTY(&tab->visitors))
        tab = TAILQ_NEXT(tab, by_use);
    return tab;
}

static void sweep(void *context)
{
    struct browser *browser = context;
    struct tab *idle = longest_idle(browser);
    if (idle) {
        int64_t left_ms =
            idle->used_ms + browser->host->launch->limits.worker_idle_ms - clock_steady_ms();
        if (left_ms > 0)
            timer_start(&browser->sweep, left_ms);
        else
            browser_close_tab(idle, "it was idle");
    } else if (!browser->tab_count && chromium_running(browser->chromium)) {
        chromium_stop(browser->chromium);
        relay_clear(&browser->others);
        log_info("browser stopped", LOG_STR("agent", browser->host->launch->manifest.id));
    }
}

static struct tab *tab_with_context(const struct browser *browser, struct str context)
{
    struct tab *tab = TAILQ_FIRST(&browser->tabs);
    while (tab && !str_eq(tab->context, context))
        tab = TAILQ_NEXT(tab, by_use);
    return tab;
}

static struct tab *tab_with_page(const struct browser *browser, struct str id)
{
    struct tab *tab = TAILQ_FIRST(&browser->tabs);
    while (tab && !tab_find_page(tab, id))
        tab = TAILQ_NEXT(tab, by_use);
    return tab;
}

static void on_attached(struct browser *browser, struct json_object *params)
{
    struct json_object *target = json_get(params, "targetInfo");
    struct str context = json_get_str(target, "browserContextId");
    struct tab *tab = context.len ? tab_with_context(browser, context) : NULL;
    if (tab)
        tab_add_page(tab, json_get_str(target, "targetId"), json_get_str(params, "sessionId"));
}

static void on_request(struct browser *browser, struct json_object *params)
{
    struct tab *tab = tab_with_page(browser, json_get_str(params, "frameId"));
    relay_take(tab ? &tab->relay : &browser->others, params);
}

static void on_detached(struct browser *browser, struct json_object *params)
{
    struct str session = json_get_str(params, "sessionId");
    struct tab *tab = tab_with_page(browser, session);
    if (tab && tab->page_count == 1)
        browser_close_tab(tab, "the page closed itself");
    else if (tab)
        tab_remove_page(tab, tab_find_page(tab, session));
}

static void on_event(void *context, struct str session, struct str method,
                     struct json_object *params)
{
    struct browser *browser = context;
    struct tab *tab = tab_with_page(browser, session);
    if (tab && str_is(method, "Inspector.targetCrashed"))
        browser_close_tab(tab, "the page crashed");
    else if (tab)
        tab_on_event(tab, tab_find_page(tab, session), method, params);
    else if (str_is(method, "Fetch.requestPaused"))
        on_request(browser, params);
    else if (str_is(method, "Target.attachedToTarget"))
        on_attached(browser, params);
    else if (str_is(method, "Target.detachedFromTarget"))
        on_detached(browser, params);
}

static void on_end(void *context, const char *cause)
{
    struct browser *browser = context;
    relay_clear(&browser->others);
    for (struct tab *tab = TAILQ_FIRST(&browser->tabs), *next; tab; tab = next) {
        next = TAILQ_NEXT(tab, by_use);
        browser_close_tab(tab, cause);
    }
}

struct browser *browser_of(struct tool_host *host)
{
    static const struct chromium_handlers handlers = {on_event, on_end};
    struct web *web = web_of(host);
    if (!web->browser) {
        struct browser *browser = web->browser = ARENA_NEW(host->arena, struct browser);
        browser->host = host;
        browser->chromium = chromium_new(host, &handlers, browser);
        browser->others = (struct relay){.chromium = browser->chromium, .http = web->http};
        relay_init(&browser->others);
        TAILQ_INIT(&browser->tabs);
        timer_init(&browser->sweep, host->loop, sweep, browser);
    }
    return web->browser;
}

static void command(struct browser *browser, const char *method, struct str params)
{
    chromium_send(browser->chromium,
                  &(struct chromium_command){.method = method, .params = params});
}

/* Asked of the browser and not of a page, both hold for every frame, worker and pop-up. */
static void start(struct browser *browser)
{
    chromium_start(browser->chromium);
    command(browser, "Fetch.enable", STR(""));
    command(browser, "Target.setAutoAttach",
            STR("\"autoAttach\":true,\"waitForDebuggerOnStart\":true,\"flatten\":true,"
                "\"filter\":[{\"type\":\"page\"}]"));
    log_info("browser started", LOG_STR("agent", browser->host->launch->manifest.id));
}

/* New contexts are all alike, so one goes to any tab that lacks it: its own may have closed. */
static void on_context(void *context, struct json_object *result, struct str failure)
{
    struct browser *browser = context;
    struct str id = json_get_str(result, "browserContextId");
    struct tab *tab = tab_with_context(browser, STR(""));
    if (!tab) {
        chromium_tell(browser->chromium, "Target.disposeBrowserContext", "browserContextId", id);
    } else if (!id.len) {
        browser_close_tab(tab, str_ptr(failure));
    } else {
        tab->context = str_clone(id);
        AUTO(arena_release) struct arena arena = {0};
        AUTO(buf_release) struct buf named = {0};
        json_put_str(&named, "browserContextId", id);
        command(browser, "Browser.setDownloadBehavior",
                arena_printf(&arena, "%s,\"behavior\":\"deny\"", named.data));
        command(browser, "Target.createTarget",
                arena_printf(&arena, "%s,\"url\":\"about:blank\"", named.data));
    }
}

static void on_relayed(struct relay *relay, bool is_document, const char *failure)
{
    struct tab *tab = CONTAINER_OF(relay, struct tab, relay);
    if (is_document)
        error_format(&tab->load_failure, 0, "%s", failure ? failure : "");
    tab_changed(tab);
}

/* Where a guest and the owner share a session, they still do not share their logins. */
static struct str owner_of(struct arena *arena, const struct turn_request *turn)
{
    return arena_printf(arena, "%d %.*s", turn->trusted, STR_ARG(turn->session));
}

struct tab *browser_find_tab(struct browser *browser, const struct turn_request *turn)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str owner = owner_of(&arena, turn);
    struct tab *tab = TAILQ_FIRST(&browser->tabs);
    while (tab && !str_eq(tab->owner, owner))
        tab = TAILQ_NEXT(tab, by_use);
    return tab;
}

struct tab *browser_open_tab(struct browser *browser, const struct turn_request *turn)
{
    struct tab *idle = longest_idle(browser);
    if (browser->tab_count == MAX_TABS && !idle)
        return NULL;
    if (browser->tab_count == MAX_TABS)
        browser_close_tab(idle, "another was needed");
    if (!chromium_running(browser->chromium))
        start(browser);

    AUTO(arena_release) struct arena arena = {0};
    struct tab *tab = NEW(struct tab);
    *tab = (struct tab){
        .browser = browser,
        .chromium = browser->chromium,
        .owner = str_clone(owner_of(&arena, turn)),
        .relay = {.chromium = browser->chromium,
                  .http = browser->others.http,
                  .on_done = on_relayed},
        .next_ref = 1,
    };
    relay_init(&tab->relay);
    TAILQ_INIT(&tab->visitors);
    TAILQ_INSERT_TAIL(&browser->tabs, tab, by_use);
    browser->tab_count++;
    chromium_send(browser->chromium,
                  &(struct chromium_command){.method = "Target.createBrowserContext",
                                             .replied = on_context,
                                             .context = browser});
    return tab;
}

void browser_enter(struct tab *tab, struct visitor *visitor)
{
    visitor->tab = tab;
    TAILQ_INSERT_TAIL(&tab->visitors, visitor, in_line);
    timer_soon(visitor->wake);
}

void browser_leave(struct visitor *visitor)
{
    struct tab *tab = visitor->tab;
    if (!tab)
        return;
    visitor->tab = NULL;
    TAILQ_REMOVE(&tab->visitors, visitor, in_line);
    if (!TAILQ_EMPTY(&tab->visitors))
        timer_soon(TAILQ_FIRST(&tab->visitors)->wake);
    tab->used_ms = clock_steady_ms();
    TAILQ_REMOVE(&tab->browser->tabs, tab, by_use);
    TAILQ_INSERT_TAIL(&tab->browser->tabs, tab, by_use);
    timer_start(&tab->browser->sweep, 0);
}
