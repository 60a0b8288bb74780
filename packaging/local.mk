dist_man_MANS += man/occ.1 man/ocl-engine.1

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = packaging/completions/_occ

# bash-completion looks for a file named as the command.
bashcompletion_DATA = packaging/completions/occ packaging/completions/ocl-engine
CLEANFILES += $(bashcompletion_DATA)
$(bashcompletion_DATA): packaging/completions/occ.bash
	$(AM_V_GEN)$(MKDIR_P) packaging/completions && cat $(srcdir)/packaging/completions/occ.bash >$@

EXTRA_DIST += \
	.pre-commit-hooks.yaml \
	action.yml \
	packaging/completions/occ.bash \
	packaging/lint-action \
	packaging/run-action
