#include "engine/tools/web/browser/tab.h"

#include "engine/os/clock.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

enum { MAX_DIALOG_BYTES = 300 };

const struct page *tab_page(const struct tab *tab)
{
    return tab->page_count ? &tab->pages[tab->page_count - 1] : NULL;
}

struct page *tab_find_page(struct tab *tab, struct str id)
{
    for (struct page *page = tab->pages; page < tab->pages + tab->page_count; page++) {
        if (str_eq(page->target, id) || str_eq(page->session, id))
            return page;
    }
    return NULL;
}

void tab_changed(struct tab *tab)
{
    tab->changed_ms = clock_steady_ms();
    if (!TAILQ_EMPTY(&tab->visitors))
        timer_soon(TAILQ_FIRST(&tab->visitors)->wake);
}

static void command(struct tab *tab, struct str session, const char *method, struct str params)
{
    chromium_send(tab->chromium, &(struct chromium_command){
                                     .session = session, .method = method, .params = params});
}

void tab_add_page(struct tab *tab, struct str target, struct str session)
{
    if (tab->page_count == TAB_MAX_PAGES) {
        chromium_tell(tab->chromium, "Target.closeTarget", "targetId", tab->pages[0].target);
        tab_remove_page(tab, &tab->pages[0]);
    }
    tab->pages[tab->page_count++] =
        (struct page){.target = str_clone(target), .session = str_clone(session)};

    AUTO(buf_release) struct buf screen = {0};
    json_put_int(&screen, "width", TAB_WIDTH);
    json_put_int(&screen, "height", TAB_HEIGHT);
    json_put_int(&screen, "deviceScaleFactor", 1);
    json_put_bool(&screen, "mobile", false);
    command(tab, session, "Page.enable", STR(""));
    command(tab, session, "Page.setInterceptFileChooserDialog", STR("\"enabled\":true"));
    command(tab, session, "Emulation.setDeviceMetricsOverride", buf_str(&screen));
    /* Chromium sees no network, and would tell pages that they are offline. Its own override of
     * that can reach a new renderer after the page's first script has run. */
    command(tab, session, "Page.addScriptToEvaluateOnNewDocument",
            STR("\"source\":\"Object.defineProperty(Navigator.prototype, 'onLine', "
                "{get: () => true})\""));
    command(tab, session, "Runtime.runIfWaitingForDebugger", STR(""));
    tab_changed(tab);
}

void tab_remove_page(struct tab *tab, struct page *page)
{
    str_free(&page->target);
    str_free(&page->session);
    tab->page_count--;
    memmove(page, page + 1, (size_t)(tab->pages + tab->page_count - page) * sizeof *page);
    tab_changed(tab);
}

/* An open dialog stops the page, so each is answered at once. */
static void answer_dialog(struct tab *tab, const struct page *page, struct json_object *params)
{
    struct str type = json_get_str(params, "type");
    bool is_question = str_is(type, "confirm") || str_is(type, "prompt");
    bool accept = !is_question || tab->accept_dialogs;
    AUTO(buf_release) struct buf answer = {0};
    json_put_bool(&answer, "accept", accept);
    json_put_str(&answer, "promptText", json_get_str(params, "defaultPrompt"));
    command(tab, page->session, "Page.handleJavaScriptDialog", buf_str(&answer));
    error_format(&tab->dialog, 0, "Dialog (%s, %s): %.*s", type.ptr,
                 accept ? "accepted" : "dismissed",
                 STR_ARG(utf8_first_bytes(json_get_str(params, "message"), MAX_DIALOG_BYTES)));
}

static void note_loaded(struct tab *tab, struct page *page)
{
    page->loading = false;
    page->loaded_ms = clock_steady_ms();
    tab->document_due = false;
}

void tab_on_event(struct tab *tab, struct page *page, struct str method, struct json_object *params)
{
    bool in_main_frame = str_eq(json_get_str(params, "frameId"), page->target);
    if (str_is(method, "Page.javascriptDialogOpening"))
        answer_dialog(tab, page, params);
    else if (str_is(method, "Page.windowOpen") ||
             (in_main_frame && str_is(method, "Page.frameRequestedNavigation")))
        tab->document_due = true;
    else if (in_main_frame && str_is(method, "Page.frameStartedLoading"))
        page->loading = true;
    else if (in_main_frame && str_is(method, "Page.frameStoppedLoading"))
        note_loaded(tab, page);
    else
        return;
    tab_changed(tab);
}
