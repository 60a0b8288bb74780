/* One conversation's part of the browser: a context with its own cookies and storage, held in
 * memory, and the pages in it. The newest page is the one that is shown, so a pop-up takes over
 * until it closes. browser.h makes and ends tabs; this keeps track of what their pages are doing.
 */
#ifndef OCL_TOOLS_WEB_BROWSER_TAB_H
#define OCL_TOOLS_WEB_BROWSER_TAB_H

#include "engine/tools/web/browser/relay.h"

enum { TAB_MAX_PAGES = 4, TAB_WIDTH = 1280, TAB_HEIGHT = 720 };

struct page {
    struct str target; /* also the id of its main frame */
    struct str session;
    bool loading;
    int64_t loaded_ms;
};

/* An action that uses a tab, or waits for its turn to. */
struct visitor {
    struct timer *wake; /* fired whenever the tab changes */
    struct tab *tab;    /* NULL once it has closed */
    struct error why_closed;
    TAILQ_ENTRY(visitor) in_line;
};

struct tab {
    struct browser *browser;
    struct chromium *chromium;
    struct str owner;
    struct str context; /* empty until Chromium has made it */
    struct page pages[TAB_MAX_PAGES];
    unsigned page_count;
    struct relay relay;
    TAILQ_HEAD(, visitor) visitors; /* the first has the turn */
    TAILQ_ENTRY(tab) by_use;
    int64_t used_ms;

    int64_t changed_ms;
    bool document_due; /* a page has asked for one, here or in a pop-up */
    int64_t next_ref;  /* never reused, so one from an earlier page cannot name another element */

    /* For the visitor that has the turn. */
    bool accept_dialogs;
    struct error dialog;       /* the last one */
    struct error load_failure; /* why the last document did not come */
};

/* The page that is shown, or NULL while there is none. */
const struct page *tab_page(const struct tab *tab);
/* The page with this target or session id, or NULL. */
struct page *tab_find_page(struct tab *tab, struct str id);

/* Takes a page that has just been attached, and lets it run. */
void tab_add_page(struct tab *tab, struct str target, struct str session);
void tab_remove_page(struct tab *tab, struct page *page);

void tab_on_event(struct tab *tab, struct page *page, struct str method,
                  struct json_object *params);

/* Notes the time, and wakes the visitor that has the turn. */
void tab_changed(struct tab *tab);

#endif
