package kubelet

import (
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
)

func (s *settings) checkLogs() {
	for v := range s.written("containerLogMaxSize") {
		s.checkLogSize(v)
	}
	for v := range s.written("podLogsDir") {
		isASCII := !strings.ContainsFunc(v.Value, func(r rune) bool { return r > unicode.MaxASCII })
		if !path.IsAbs(v.Value) || path.Clean(v.Value) != v.Value || !isASCII {
			s.stop(BadValue, v, "is not a clean absolute path in ASCII",
				"write a path such as /var/log/pods, with no final slash")
		}
	}
	s.checkVModule()
	for format := range s.written("logging.format") {
		if format.Value == "json" {
			s.needGate(format, "LoggingBetaOptions", fault.Fails, format.on)
		}
	}
	for v := range s.written("tracing.endpoint") {
		if scheme, _, found := strings.Cut(v.Value, "://"); found && !lists.Get("tracing-schemes").Has(scheme) {
			s.stop(BadValue, v, "has a scheme that gRPC does not support", "write host:port, with no scheme")
		}
	}
}

func (s *settings) checkVModule() {
	const path = "logging.vmodule"
	for vmodule, format := range s.pairs(path, "logging.format") {
		if !vmodule.isEmpty() && format.text() == "json" {
			s.stop(Conflict, vmodule.only(s.running(fieldTable()[path].versions)),
				"works only with the text log format", "remove it, or log as text")
		}
	}
	for item := range s.listed(path) {
		pattern := s.member(item, "filePattern")
		if !pattern.unknown && (pattern.text() == "" || strings.ContainsAny(pattern.Value, "=,")) {
			s.stop(BadValue, pattern, "is empty, or holds = or a comma", "write one file pattern, such as kubelet*")
		}
	}
}

func (s *settings) checkLogSize(v value) {
	size, valid := parseQuantity(v.Value)
	bytes, whole := size.AsInt64()
	switch {
	case !valid:
		s.stop(BadValue, v, "is not a quantity", quantityHint(v.Value))
	case !whole:
		s.stop(BadValue, v, "does not convert to a whole number of bytes",
			"write a whole number with Mi or Gi, such as 50Mi")
	case bytes < 0:
		s.stop(BadValue, v.except(s.when("negative-log-size")), "is negative", "write a size such as 50Mi").tooNew()
	case bytes > 0 && bytes < 1024:
		s.mislead(SuspectUnit, v, "is "+strconv.FormatInt(bytes, 10)+" bytes", "add a unit, as in "+say.Value(v.Value)+"Mi")
	}
}
