libartifact_a_SOURCES += \
	stdlib/artifact/schedule.c \
	stdlib/artifact/schedule.h \
	stdlib/artifact/zone.c \
	stdlib/artifact/zone.h
