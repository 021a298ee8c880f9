# make            the two programs, libadmit and the examples, in build/
# make test       every test; test-unit, test-scenario and test-system run one kind
# SANITIZE=address,undefined and WERROR=1 change the flags; give each variant its own BUILD.

VERSION := 0.2.0
BUILD ?= build
# Under a sanitizer, -O2 -g takes three times as long to compile.
CFLAGS ?= $(if $(SANITIZE),-O1 -g1,-O2 -g)
# Debian's Python modules are only visible to Debian's own interpreter.
PYTHON ?= /usr/bin/python3

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	$(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer)
# These follow the user's CFLAGS: fused or reordered arithmetic would break bit-exact replay.
EXACT_MATH := -fno-fast-math -ffp-contract=off -fno-math-errno
ALL_CPPFLAGS := -D_GNU_SOURCE -DADMITD_VERSION='"$(VERSION)"' -Idaemon $(CPPFLAGS)
ALL_CFLAGS := -std=gnu11 -pthread $(WARNINGS) $(CFLAGS) $(EXACT_MATH) $(SANITIZERS)
LINK = $(CC) $(ALL_CFLAGS) -Wl,--as-needed -Wl,-z,now $(LDFLAGS) -o $@ $^

ADMITD_LIBS := -lev -lmodbus -lyaml -ljansson -lexpat -lm
ADMITCTL_LIBS := -lmodbus -lyaml -ljansson -lexpat -lzip -lmicrohttpd -lncursesw -ltinfo -lm
CHECK_LIBS = $(shell pkg-config --libs check)

sources_in = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# Everything but the mains goes into one archive, from which each program takes what it uses.
SOURCES := $(filter-out %/main.c daemon/client/examples/%,$(call sources_in,daemon))
ARCHIVE := $(BUILD)/obj/daemon.a

.PHONY: all clean print-flags
.SECONDARY:
.DELETE_ON_ERROR:

all: $(patsubst daemon/%/main.c,$(BUILD)/%,$(wildcard daemon/*/main.c))

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(ARCHIVE): $(call objects,$(SOURCES))
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/admitd: $(call objects,daemon/admitd/main.c) $(ARCHIVE)
	$(LINK) $(ADMITD_LIBS)

$(BUILD)/admitctl: $(call objects,daemon/admitctl/main.c) $(ARCHIVE)
	$(LINK) $(ADMITCTL_LIBS)

# For clang-tidy.
print-flags:
	@echo -std=gnu11 -D_GNU_SOURCE '-DADMITD_VERSION="$(VERSION)"' -Idaemon -Idaemon/client -Itest

clean:
	rm -rf $(BUILD)

# A folder with rules of its own keeps them in a rules.mk.
include $(wildcard daemon/*/rules.mk test/rules.mk test/*/rules.mk systemd/rules.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
