# make install and make uninstall. docs/install.md lists the variables.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX:/=)),,$(PREFIX))/etc
UNITDIR ?= $(PREFIX)/lib/systemd/system
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d
# Where this Python looks below the prefix, if it does.
PYTHONDIR ?= $(shell $(PYTHON) -c 'import site; print(*site.getsitepackages(), sep="\n")' \
	2>/dev/null | grep -m 1 '^$(PREFIX:/=)/lib' || echo '$(PREFIX)/lib/python3/dist-packages')

INSTALL_VARIABLES := BUILD VERSION SONAME DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR \
	SYSCONFDIR UNITDIR UDEVDIR PYTHONDIR

.PHONY: install uninstall print-version

install: all
install uninstall:
	@$(foreach name,$(INSTALL_VARIABLES),$(name)='$($(name))') systemd/install-files $@

print-version:
	@echo $(VERSION)
