dist_man_MANS += man/occ.1

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = packaging/completions/_occ

# bash-completion looks for a file named as the command.
bashcompletion_DATA = packaging/completions/occ packaging/completions/ocl-engine
CLEANFILES += $(bashcompletion_DATA)
$(bashcompletion_DATA): packaging/completions/occ.bash
	$(AM_V_GEN)$(MKDIR_P) packaging/completions && cat $(srcdir)/packaging/completions/occ.bash >$@

if WITH_ENGINE
dist_man_MANS += man/ocl-engine.1

# Not $(libdir): systemd looks in lib/ on every architecture.
unitdir = $(prefix)/lib/systemd/system
sysusersdir = $(prefix)/lib/sysusers.d
tmpfilesdir = $(prefix)/lib/tmpfiles.d
dist_unit_DATA = packaging/systemd/ocl-engine.service
dist_sysusers_DATA = packaging/systemd/sysusers.d/ocl-engine.conf
dist_tmpfiles_DATA = packaging/systemd/tmpfiles.d/ocl-engine.conf
endif

# `make occ-static` links the same objects into one file that needs no library.
EXTRA_PROGRAMS += occ-static
CLEANFILES += occ-static$(EXEEXT)
occ_static_SOURCES = $(occ_SOURCES)
occ_static_LDADD = $(occ_LDADD)
occ_static_LDFLAGS = -static-pie -s $(LINKER_FLAGS)

# A release must build without the programs that generate parts of it.
AM_DISTCHECK_CONFIGURE_FLAGS = FLEX=/bin/false BISON=/bin/false \
	ACLOCAL=false AUTOCONF=false AUTOHEADER=false AUTOMAKE=false

EXTRA_DIST += \
	.dockerignore \
	.pre-commit-hooks.yaml \
	Containerfile \
	action.yml \
	debian \
	packaging/completions/occ.bash \
	packaging/lint-action \
	packaging/run-action
