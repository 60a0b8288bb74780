libengine_a_SOURCES += \
	engine/core/base64.c \
	engine/core/base64.h \
	engine/net/url.c \
	engine/net/url.h \
	engine/tools/web/address_guard.c \
	engine/tools/web/address_guard.h \
	engine/tools/web/github/github.c \
	engine/tools/web/github/views.c \
	engine/tools/web/github/views.h \
	engine/tools/web/guarded_http.c \
	engine/tools/web/guarded_http.h \
	engine/tools/web/prose.c \
	engine/tools/web/prose.h \
	engine/tools/web/search/brave.c \
	engine/tools/web/search/engine.h \
	engine/tools/web/search/engines.def \
	engine/tools/web/search/searxng.c \
	engine/tools/web/search/web_search.c \
	engine/tools/web/tools.def \
	engine/tools/web/untrusted.c \
	engine/tools/web/untrusted.h

include engine/gateway/github/local.mk
