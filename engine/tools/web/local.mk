libengine_a_SOURCES += \
	engine/tools/web/address_guard.c \
	engine/tools/web/address_guard.h \
	engine/tools/web/browser/action.c \
	engine/tools/web/browser/action.h \
	engine/tools/web/browser/browser.c \
	engine/tools/web/browser/browser.h \
	engine/tools/web/browser/chromium.c \
	engine/tools/web/browser/chromium.h \
	engine/tools/web/browser/gestures.c \
	engine/tools/web/browser/gestures.h \
	engine/tools/web/browser/keys.c \
	engine/tools/web/browser/keys.h \
	engine/tools/web/browser/page.js \
	engine/tools/web/browser/relay.c \
	engine/tools/web/browser/relay.h \
	engine/tools/web/browser/tab.c \
	engine/tools/web/browser/tab.h \
	engine/tools/web/browser/tool.c \
	engine/tools/web/charset.c \
	engine/tools/web/charset.h \
	engine/tools/web/github/github.c \
	engine/tools/web/github/views.c \
	engine/tools/web/github/views.h \
	engine/tools/web/guarded_http.c \
	engine/tools/web/guarded_http.h \
	engine/tools/web/html_tree.c \
	engine/tools/web/html_tree.h \
	engine/tools/web/prose.c \
	engine/tools/web/prose.h \
	engine/tools/web/readable.c \
	engine/tools/web/readable.h \
	engine/tools/web/search/brave.c \
	engine/tools/web/search/engine.h \
	engine/tools/web/search/engines.def \
	engine/tools/web/search/searxng.c \
	engine/tools/web/search/web_search.c \
	engine/tools/web/untrusted.c \
	engine/tools/web/untrusted.h \
	engine/tools/web/web.c \
	engine/tools/web/web.h \
	engine/tools/web/web_fetch.c

TOOL_SPECS += \
	engine/tools/web/browser/browser.json \
	engine/tools/web/github/github.json \
	engine/tools/web/search/web_search.json \
	engine/tools/web/web_fetch.json

engine/tools/web/browser/action.$(OBJEXT): engine/tools/web/browser/page.js
