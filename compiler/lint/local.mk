occ_SOURCES += \
	compiler/commands/explain.c \
	compiler/lint/agent_uses.h \
	compiler/lint/catalog.c \
	compiler/lint/catalog.h \
	compiler/lint/example.c \
	compiler/lint/example.h \
	compiler/lint/lint.c \
	compiler/lint/lint.h \
	compiler/lint/names.c \
	compiler/lint/names.h \
	compiler/lint/network.c \
	compiler/lint/network.h \
	compiler/lint/reach.c \
	compiler/lint/reach.h \
	compiler/lint/rows.c \
	compiler/lint/rows.h \
	compiler/lint/rules.def \
	compiler/lint/rules/closed_policy.c \
	compiler/lint/rules/conflicting_link.c \
	compiler/lint/rules/covered_binding.c \
	compiler/lint/rules/dead_binding.c \
	compiler/lint/rules/duplicate_account.c \
	compiler/lint/rules/implied_agent.c \
	compiler/lint/rules/impossible_match.c \
	compiler/lint/rules/imprecise_id.c \
	compiler/lint/rules/malformed_id.c \
	compiler/lint/rules/no_owner.c \
	compiler/lint/rules/omitted_account.c \
	compiler/lint/rules/open_policy.c \
	compiler/lint/rules/shadowed_binding.c \
	compiler/lint/rules/shared_history.c \
	compiler/lint/rules/unadmitted_binding.c \
	compiler/lint/rules/unconfigured_channel.c \
	compiler/lint/rules/unguarded_channel.c \
	compiler/lint/rules/unknown_access_group.c \
	compiler/lint/rules/unknown_account.c \
	compiler/lint/rules/unknown_agent.c \
	compiler/lint/rules/unknown_channel.c \
	compiler/lint/rules/unreachable_agent.c \
	compiler/lint/silence.c \
	compiler/lint/silence.h

compiler/lint/catalog.$(OBJEXT): $(srcdir)/doc/rules.md $(srcdir)/doc/config-rules.md
