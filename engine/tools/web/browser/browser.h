/* An agent's browser: one Chromium, with a tab for each conversation that uses it. It starts with
 * the first tab and stops after the last. A tab closes when it has been idle for as long as a
 * worker may be, or when it is the least recently used and another is needed. */
#ifndef OCL_TOOLS_WEB_BROWSER_BROWSER_H
#define OCL_TOOLS_WEB_BROWSER_BROWSER_H

#include "engine/tools/web/browser/tab.h"

struct browser *browser_of(struct tool_host *host);

/* The tab of this turn's conversation, or NULL. */
struct tab *browser_find_tab(struct browser *browser, const struct turn_request *turn);
/* NULL if there are as many as there may be, and all are in use. */
struct tab *browser_open_tab(struct browser *browser, const struct turn_request *turn);
/* Its visitors are told why, and woken. */
void browser_close_tab(struct tab *tab, const char *why);

/* The visitor's wake must be set. It has the turn when it is the first of tab->visitors. */
void browser_enter(struct tab *tab, struct visitor *visitor);
/* Accepts a visitor whose tab has closed. */
void browser_leave(struct visitor *visitor);

#endif
