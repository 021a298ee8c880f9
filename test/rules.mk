# Each *_test.c is one Check program. They run from the top of the tree.

check_programs = $(patsubst %.c,$(BUILD)/%,$(wildcard test/$(1)/*_test.c))
TEST_SUPPORT := $(BUILD)/obj/test-support.a

.PHONY: test test-unit test-scenario test-system test-threads

$(BUILD)/obj/test/%.o: ALL_CPPFLAGS += -Itest -Idaemon/client

$(TEST_SUPPORT): $(call objects,$(wildcard test/support/*.c))
	@rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/test/%_test: $(BUILD)/obj/test/%_test.o $(TEST_SUPPORT) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $(CHECK_LIBS) $(ADMITD_LIBS) $(ADMITCTL_LIBS)

test-unit: $(call check_programs,unit)
test-scenario: $(call check_programs,scenario)
test-unit test-scenario:
	@printf '%s\n' $^ | xargs -P $$(nproc) -I{} sh -c 'said=$$({} 2>&1); status=$$?; \
		echo "$$said"; [ $$status = 0 ]'

# Python cannot load a sanitized library, so it gets a plain one.
PLAIN_BUILD := $(if $(SANITIZE),$(BUILD)/plain,$(BUILD))
SYSTEM_TESTS ?= test/system
# Most of their time is spent waiting for a daemon's clock.
TEST_WORKERS ?= 3

test-system: all
	@$(MAKE) --no-print-directory -s BUILD=$(PLAIN_BUILD) SANITIZE= $(PLAIN_BUILD)/libadmit.so
	ADMITD_BUILD=$(abspath $(BUILD)) ADMIT_LIBRARY=$(abspath $(PLAIN_BUILD))/libadmit.so \
		$(PYTHON) -m pytest -q -rfEs --tb=short -p no:cacheprovider -n $(TEST_WORKERS) \
		$(SYSTEM_TESTS) $(PYTEST_FLAGS)

# One after the other even under -j: the system tests run real-time threads.
test: all $(call check_programs,unit) $(call check_programs,scenario)
	@$(MAKE) --no-print-directory test-unit
	@$(MAKE) --no-print-directory test-scenario
	@$(MAKE) --no-print-directory test-system

# For SANITIZE=thread: only the tests that run several threads.
test-threads: all $(BUILD)/test/unit/exchange_test
	$(BUILD)/test/unit/exchange_test
	@$(MAKE) --no-print-directory test-system \
		SYSTEM_TESTS="$(shell grep -lE '(start|make)_daemon' test/system/test_*.py)"
