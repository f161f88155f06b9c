package systemd

import (
	"slices"
	"strconv"
	"strings"
)

// isCalendar checks a calendar expression: "[weekdays] [date] [time] [zone]", or a shorthand.
func (b *behaviour) isCalendar(text string) bool {
	fields := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' })
	if n := len(fields); n > 1 && isTimeZone(fields[n-1]) {
		fields = fields[:n-1]
		if !b.has(modernCalendar) {
			return false
		}
	}
	if len(fields) == 0 || len(fields) == 1 && isNamed("calendar", strings.ToLower(fields[0])) {
		return len(fields) == 1
	}
	if (strings.Contains(text, "..") || strings.ContainsAny(text, "~@.")) && !b.has(modernCalendar) {
		return false
	}
	if isWeekdays(fields[0]) {
		fields = fields[1:]
	}
	if len(fields) == 1 && fields[0][0] == '@' {
		seconds, err := strconv.ParseUint(fields[0][1:], 10, 64)
		return err == nil && seconds < 7258118400 // The year 2200.
	}
	if len(fields) > 0 && isDate(fields[0]) {
		fields = fields[1:]
	}
	return len(fields) == 0 || len(fields) == 1 && isTimeOfDay(fields[0])
}

// isTimeZone goes by the form of the name, since the zones are files on the node.
func isTimeZone(name string) bool {
	region, city, found := strings.Cut(name, "/")
	return strings.EqualFold(name, "UTC") || !found && isNamed("zone", name) ||
		found && isNamed("region", region) && city != "" && only(city[:1], letters[26:]) && isAlphanumericOr(city, "/_+-")
}

func isWeekdays(text string) bool {
	names := slices.Collect(Names("weekday"))
	number := func(name string) int {
		return slices.IndexFunc(names, func(full string) bool { return name == full || name == full[:3] })
	}
	for item := range strings.SplitSeq(strings.TrimSuffix(strings.ToLower(text), ","), ",") {
		first, last, isRange := strings.Cut(strings.Replace(item, "..", "-", 1), "-")
		if number(first) < 0 || isRange && number(last) < number(first) {
			return false
		}
	}
	return true
}

// field is the range of one part of a date or time.
type field struct {
	low, high float64
	// fromEnd counts days back from the end of the month.
	fromEnd, year, fractional bool
}

func isDate(text string) bool {
	cut := strings.LastIndexAny(text, "-~")
	if cut < 0 {
		return false
	}
	days := field{low: 1, high: 31}
	if text[cut] == '~' {
		days = field{low: 1, high: 28, fromEnd: true}
	}
	month := text[:cut]
	if years, rest, found := strings.Cut(month, "-"); found {
		month = rest
		if !(field{low: 1970, high: 2199, year: true}).takes(years) {
			return false
		}
	}
	return field{low: 1, high: 12}.takes(month) && days.takes(text[cut+1:])
}

func isTimeOfDay(text string) bool {
	parts := strings.SplitN(text, ":", 3)
	return len(parts) > 1 && field{high: 23}.takes(parts[0]) && field{high: 59}.takes(parts[1]) &&
		(len(parts) == 2 || field{high: 59.999999, fractional: true}.takes(parts[2]))
}

// takes checks "*", or a list of "start[..stop][/step]".
func (f field) takes(text string) bool {
	if text == "*" {
		return true
	}
	for item := range strings.SplitSeq(text, ",") {
		span, stepText, stepped := strings.Cut(item, "/")
		startText, stopText, ranged := strings.Cut(span, "..")
		start, ok := f.value(startText)
		step, stepOK := f.number(stepText)
		if !ok || stepped && (!stepOK || step == 0) {
			return false
		}
		if ranged {
			if stop, ok := f.value(stopText); !ok || stop < start {
				return false
			}
		} else if f.fromEnd && start-step < f.low || !f.fromEnd && start+step > f.high {
			return false
		}
	}
	return true
}

func (f field) value(text string) (float64, bool) {
	n, ok := f.number(text)
	if f.year && n < 70 {
		n += 2000
	} else if f.year && n < 100 {
		n += 1900
	}
	return n, ok && f.low <= n && n <= f.high
}

func (f field) number(text string) (float64, bool) {
	whole, fraction, dotted := strings.Cut(text, ".")
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && whole != "" && only(whole+fraction, digits) && (!dotted || f.fractional && fraction != "")
}
