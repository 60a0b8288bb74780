noinst_LIBRARIES += libbase.a
libbase_a_SOURCES = \
	stdlib/base/alloc.c \
	stdlib/base/alloc.h \
	stdlib/base/arena.c \
	stdlib/base/arena.h \
	stdlib/base/buf.c \
	stdlib/base/buf.h \
	stdlib/base/dotenv.c \
	stdlib/base/dotenv.h \
	stdlib/base/error.c \
	stdlib/base/error.h \
	stdlib/base/file.c \
	stdlib/base/file.h \
	stdlib/base/hash.c \
	stdlib/base/hash.h \
	stdlib/base/json_reader.c \
	stdlib/base/json_reader.h \
	stdlib/base/json_writer.c \
	stdlib/base/json_writer.h \
	stdlib/base/macros.h \
	stdlib/base/map.c \
	stdlib/base/map.h \
	stdlib/base/random.c \
	stdlib/base/random.h \
	stdlib/base/record.c \
	stdlib/base/record.h \
	stdlib/base/str.c \
	stdlib/base/str.h \
	stdlib/base/unicode.c \
	stdlib/base/unicode.h \
	stdlib/base/vec.c \
	stdlib/base/vec.h
