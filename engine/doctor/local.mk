libengine_a_SOURCES += \
	engine/doctor/bill.c \
	engine/doctor/bill.h \
	engine/doctor/checks.c \
	engine/doctor/checks.h \
	engine/doctor/doctor.c \
	engine/doctor/doctor.h \
	engine/doctor/examination.h \
	engine/doctor/live.c \
	engine/doctor/live.h \
	engine/doctor/trial.h \
	engine/doctor/trial_bot.c \
	engine/doctor/trial_embedding.c \
	engine/doctor/trial_model.c \
	engine/doctor/trial_server.c \
	engine/doctor/trials.def \
	engine/doctor/ward.c \
	engine/doctor/ward.h
