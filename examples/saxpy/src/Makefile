PREFIX ?= /usr/local

# No target is named here: hipcc gets them from the spec.
saxpy: saxpy.hip
	hipcc -O2 $< -o $@

.PHONY: install
install: saxpy
	install -D saxpy $(DESTDIR)$(PREFIX)/bin/saxpy
