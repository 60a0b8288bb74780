libengine_a_SOURCES += \
	engine/cli/doctor/bill.c \
	engine/cli/doctor/bill.h \
	engine/cli/doctor/checks.c \
	engine/cli/doctor/checks.h \
	engine/cli/doctor/doctor.c \
	engine/cli/doctor/doctor.h \
	engine/cli/doctor/examination.h \
	engine/cli/doctor/live.c \
	engine/cli/doctor/live.h \
	engine/cli/doctor/trial.h \
	engine/cli/doctor/trial_bot.c \
	engine/cli/doctor/trial_embedding.c \
	engine/cli/doctor/trial_model.c \
	engine/cli/doctor/trial_server.c \
	engine/cli/doctor/trial_workers.c \
	engine/cli/doctor/trial_workers.h \
	engine/cli/doctor/trials.def
