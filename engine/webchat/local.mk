libengine_a_SOURCES += \
	engine/webchat/conversation.c \
	engine/webchat/page.c

WEBCHAT_FILES = engine/webchat/chat.css engine/webchat/chat.html engine/webchat/chat.js
EXTRA_DIST += $(WEBCHAT_FILES)
engine/webchat/page.$(OBJEXT): $(WEBCHAT_FILES)
