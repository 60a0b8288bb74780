libengine_a_SOURCES += \
	engine/tools/mcp/guests.c \
	engine/tools/mcp/guests.h \
	engine/tools/mcp/http.c \
	engine/tools/mcp/listing.c \
	engine/tools/mcp/listing.h \
	engine/tools/mcp/result.c \
	engine/tools/mcp/result.h \
	engine/tools/mcp/session.c \
	engine/tools/mcp/session.h \
	engine/tools/mcp/source.c \
	engine/tools/mcp/source.h \
	engine/tools/mcp/stdio.c \
	engine/tools/mcp/transport.h
