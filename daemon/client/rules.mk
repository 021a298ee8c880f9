# libadmit exports only what admit.h declares, and needs nothing but libc.

SONAME := libadmit.so.1
LIBADMIT_SOURCES := $(wildcard daemon/client/*.c) \
	$(addprefix daemon/base/,buffer.c error.c file.c folders.c memory.c)

all: $(BUILD)/libadmit.so $(BUILD)/examples/push_shm $(BUILD)/examples/push_modbus

$(BUILD)/obj/pic/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -fPIC -fvisibility=hidden -ffunction-sections -MMD -MP \
		-c -o $@ $<

$(BUILD)/$(SONAME): $(patsubst %.c,$(BUILD)/obj/pic/%.o,$(LIBADMIT_SOURCES))
	$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--gc-sections

$(BUILD)/libadmit.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

$(BUILD)/obj/daemon/client/examples/%.o: ALL_CPPFLAGS += -Idaemon/client

$(BUILD)/examples/push_shm: $(call objects,daemon/client/examples/push_shm.c) $(BUILD)/$(SONAME)
	@mkdir -p $(@D)
	$(LINK) '-Wl,-rpath,$$ORIGIN/..'

$(BUILD)/examples/push_modbus: $(call objects,daemon/client/examples/push_modbus.c)
	@mkdir -p $(@D)
	$(LINK) -lmodbus -lm
