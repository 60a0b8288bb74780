include stdlib/prelude/tables.mk

bin_PROGRAMS += occ
occ_LDADD = libconfig.a libgrammar.a libprelude.a $(STDLIB) $(BASE_LIBS) $(COMPILER_LIBS)
occ_SOURCES = \
	compiler/commands/check.c \
	compiler/commands/command.c \
	compiler/commands/command.h \
	compiler/commands/commands.def \
	compiler/commands/compile.c \
	compiler/commands/describe.c \
	compiler/commands/describe.h \
	compiler/commands/fix.c \
	compiler/commands/init.c \
	compiler/commands/init.json5 \
	compiler/commands/manifest.c \
	compiler/commands/parse.c \
	compiler/commands/route.c \
	compiler/commands/route_batch.c \
	compiler/commands/route_batch.h \
	compiler/commands/schema.c \
	compiler/commands/route_explain.c \
	compiler/commands/route_explain.h \
	compiler/commands/table.c \
	compiler/emit/emit.c \
	compiler/emit/emit.h \
	compiler/emit/index_builder.c \
	compiler/emit/index_builder.h \
	compiler/lower/access.c \
	compiler/lower/accounts.c \
	compiler/lower/accounts.h \
	compiler/lower/affinity.c \
	compiler/lower/bindings.c \
	compiler/lower/cells.c \
	compiler/lower/cells.h \
	compiler/lower/config_files.c \
	compiler/lower/cron.c \
	compiler/lower/cron.h \
	compiler/lower/delivery.c \
	compiler/lower/duration.c \
	compiler/lower/duration.h \
	compiler/lower/heartbeat.c \
	compiler/lower/links.c \
	compiler/lower/lower.c \
	compiler/lower/lower.h \
	compiler/lower/manifest.c \
	compiler/lower/models.c \
	compiler/lower/policy.c \
	compiler/lower/policy.h \
	compiler/lower/program.h \
	compiler/lower/resets.c \
	compiler/lower/roster.c \
	compiler/lower/sandbox.c \
	compiler/lower/secrets.c \
	compiler/lower/sender_tools.c \
	compiler/lower/sender_tools.h \
	compiler/lower/senders.c \
	compiler/lower/senders.h \
	compiler/lower/services.c \
	compiler/lower/settings.c \
	compiler/lower/skills.c \
	compiler/lower/team.c \
	compiler/lower/tools.c \
	compiler/lower/unsupported.c \
	compiler/lower/values.c \
	compiler/main.c \
	compiler/output.c \
	compiler/output.h \
	compiler/pipeline.c \
	compiler/pipeline.h

compiler/commands/init.$(OBJEXT): compiler/commands/init.json5

include compiler/analysis.mk
