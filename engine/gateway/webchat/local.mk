libengine_a_SOURCES += \
	engine/gateway/webchat/conversation.c \
	engine/gateway/webchat/mount.c \
	engine/gateway/webchat/mount.h \
	engine/gateway/webchat/page.c

WEBCHAT_FILES = engine/gateway/webchat/chat.css engine/gateway/webchat/chat.html engine/gateway/webchat/chat.js
EXTRA_DIST += $(WEBCHAT_FILES)
engine/gateway/webchat/page.$(OBJEXT): $(WEBCHAT_FILES)
