package systemd

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ParseBool reads a boolean, in any letter case.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "1", "yes", "y", "true", "t", "on":
		return true, true
	case "0", "no", "n", "false", "f", "off":
		return false, true
	}
	return false, false
}

func isBool(text string) bool {
	_, ok := ParseBool(text)
	return ok
}

// ParseInt reads an integer as C does: a leading 0 makes it octal, and 0x hexadecimal.
func ParseInt(text string) (int64, bool) {
	n, err := strconv.ParseInt(text, 0, 64)
	return n, err == nil && !strings.Contains(text, "_")
}

func intIn(text string, low, high int64) bool {
	n, ok := ParseInt(text)
	return ok && low <= n && n <= high
}

// cutDecimal splits the text after a leading number such as "1", "+1.5", ".5" or "1.".
func cutDecimal(text string) (number, rest string) {
	rest = strings.TrimLeft(strings.TrimPrefix(text, "+"), digits)
	if strings.HasPrefix(rest, ".") {
		rest = strings.TrimLeft(rest[1:], digits)
	}
	return text[:len(text)-len(rest)], rest
}

type timeUnit struct {
	suffix  string
	seconds float64
}

const (
	day  = 86400
	year = 365.25 * day
)

// timeUnits are in the order in which systemd tries them.
var timeUnits = [...]timeUnit{
	{"seconds", 1}, {"second", 1}, {"sec", 1}, {"s", 1}, {"minutes", 60}, {"minute", 60}, {"min", 60},
	{"months", year / 12}, {"month", year / 12}, {"M", year / 12}, {"msec", 1e-3}, {"ms", 1e-3}, {"m", 60},
	{"hours", 3600}, {"hour", 3600}, {"hr", 3600}, {"h", 3600}, {"days", day}, {"day", day}, {"d", day},
	{"weeks", 7 * day}, {"week", 7 * day}, {"w", 7 * day}, {"years", year}, {"year", year}, {"y", year},
	{"usec", 1e-6}, {"us", 1e-6}, {"µs", 1e-6}, {"μs", 1e-6}, {"nsec", 1e-9}, {"ns", 1e-9},
}

// ParseTimespan reads a time span such as "1min 30s" as the newest builds do,
// and returns it in seconds. A bare number is seconds, and "infinity" is +Inf.
func ParseTimespan(text string) (seconds float64, ok bool) { return parseTimespan(text, 1, 1e-6) }

func parseTimespan(text string, bareUnit, finest float64) (seconds float64, ok bool) {
	text = strings.Trim(text, whitespace)
	if text == "infinity" {
		return math.Inf(1), true
	}
	for ok = text != ""; text != ""; text = strings.TrimLeft(text, whitespace) {
		number, rest := cutDecimal(text)
		value, err := strconv.ParseFloat(number, 64)
		if err != nil || strings.HasSuffix(number, ".") {
			return 0, false
		}
		text = strings.TrimLeft(rest, whitespace)
		i := slices.IndexFunc(timeUnits[:], func(u timeUnit) bool { return strings.HasPrefix(text, u.suffix) })
		switch {
		case i >= 0 && timeUnits[i].seconds >= finest:
			seconds += value * timeUnits[i].seconds
			text = text[len(timeUnits[i].suffix):]
		case text != "" && text == rest:
			return 0, false
		default:
			seconds += value * bareUnit
		}
	}
	return seconds, ok && seconds/finest < math.MaxUint64
}

func (b *behaviour) isTimespan(text string) bool {
	_, ok := ParseTimespan(text)
	return ok && (!strings.ContainsAny(text, "Mµ") || b.has(monthLetter))
}

// ParseSize reads a size such as "1.5G" or "1G 512M", in bytes. Its suffixes are powers of 1024.
func ParseSize(text string) (bytes float64, ok bool) { return parseSize(text, 1024) }

func parseSize(text string, base float64) (bytes float64, ok bool) {
	// Each suffix must be smaller than the one before. The last, a space, stands for none.
	suffixes := "EPTGMKB "
	for ok = text != ""; text != ""; {
		number, rest := cutDecimal(strings.TrimLeft(text, whitespace))
		value, err := strconv.ParseFloat(number, 64)
		if err != nil || number[0] == '.' || suffixes == "" {
			return 0, false
		}
		text = strings.TrimLeft(rest, whitespace)
		i := len(suffixes) - 1
		if text != "" && strings.Contains(suffixes, text[:1]) {
			i = strings.IndexByte(suffixes, text[0])
			text = text[1:]
		}
		suffixes = suffixes[i+1:]
		bytes += value * math.Pow(base, float64(max(len(suffixes)-1, 0)))
	}
	return bytes, ok && bytes < math.MaxUint64
}

// percent reads "12.5%", with as many decimals as the build takes.
func (b *behaviour) percent(text string, tenths Builds) (value float64, ok bool) {
	for i, sign := range [...]string{"%", "‰", "‱"} {
		number, found := strings.CutSuffix(text, sign)
		whole, fraction, dotted := strings.Cut(number, ".")
		if !found || !intIn(whole, 0, math.MaxInt32/100) || !only(fraction, digits) || dotted && fraction == "" {
			continue
		}
		value, _ = strconv.ParseFloat(number, 64)
		decimals := len(fraction) + i
		ok = decimals == 0 || decimals == 1 && b.has(tenths) || decimals == 2 && b.has(hundredthsOfPercent)
		return value / math.Pow10(i), ok
	}
	return 0, false
}

// isLimit checks a number, a share of the whole, or "infinity".
func (b *behaviour) isLimit(text string, zeroOK bool, amount func(string) (float64, bool)) bool {
	if text == "infinity" {
		return true
	}
	if share, ok := b.percent(text, fractionalPercent); ok {
		return share <= 100 && (share > 0 || zeroOK)
	}
	n, ok := amount(text)
	return ok && (n >= 1 || zeroOK)
}

func parseCount(text string) (float64, bool) {
	n, ok := ParseInt(text)
	return float64(n), ok && n >= 0
}

// isResourceLimit checks "soft" or "soft:hard", in the unit that the kind names.
func isResourceLimit(text, kind string) bool {
	softText, hardText, both := strings.Cut(text, ":")
	soft, ok := resourceLimit(softText, kind)
	if !both {
		return ok
	}
	hard, hardOK := resourceLimit(hardText, kind)
	return ok && hardOK && soft <= hard
}

func resourceLimit(text, kind string) (float64, bool) {
	n, isInt := ParseInt(text)
	switch {
	case kind == "nice" && (strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-")):
		return float64(20 - n), isInt && -20 <= n && n <= 19
	case kind == "nice":
		return float64(n), isInt && n <= 40
	case text == "infinity":
		return math.Inf(1), true
	case kind == "size":
		return ParseSize(text)
	case kind == "seconds":
		return ParseTimespan(text)
	case kind == "microseconds":
		return parseTimespan(text, 1e-6, 1e-6)
	}
	return parseCount(text)
}

func isBase64(text string) bool {
	_, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	return err == nil
}

func isMode(text string) bool {
	mode, err := strconv.ParseUint(text, 8, 32)
	return err == nil && mode <= 0o7777
}

func isSignal(text string) bool {
	name := strings.TrimPrefix(text, "SIG")
	for _, realtime := range [...]string{"RTMIN+", "RTMAX-"} {
		if offset, found := strings.CutPrefix(name, realtime); found {
			return only(offset, digits) && intIn(offset, 0, 30)
		}
	}
	return intIn(text, 1, 64) || isNamed("signal", name)
}

func validFileName(name string) bool {
	return name != "" && name != "." && name != ".." && len(name) <= 255 && !strings.Contains(name, "/")
}

// simplify removes doubled and final slashes and "." from a path, but leaves "..".
func simplify(path string) string {
	endsClean := !strings.HasSuffix(path, "/") && !strings.HasSuffix(path, "/.")
	if endsClean && !strings.Contains(path, "//") && !strings.Contains(path, "./") {
		return path
	}
	parts := slices.DeleteFunc(strings.Split(path, "/"), func(part string) bool { return part == "" || part == "." })
	if path[0] == '/' {
		return "/" + strings.Join(parts, "/")
	}
	return strings.Join(parts, "/")
}

// isNormal reports whether a path has no "..", and no part that is too long.
func isNormal(path string) bool {
	for part := range strings.SplitSeq(path, "/") {
		if part == ".." || len(part) > 255 {
			return false
		}
	}
	return len(path) < 4096
}

func (b *behaviour) isAbsolute(path string) bool {
	return strings.HasPrefix(path, "/") && (isNormal(path) || !b.has(simplifiesPaths))
}

func isBusName(name string) bool {
	name, unique := strings.CutPrefix(name, ":")
	for part := range strings.SplitSeq(name, ".") {
		if part == "" || !isAlphanumericOr(part, "_-") || !unique && only(part[:1], digits) {
			return false
		}
	}
	return strings.Contains(name, ".") && len(name) <= 255
}

func isInterface(name string) bool {
	return validFileName(name) && len(name) < 16 && !only(name, digits) && !intIn(name, 1, math.MaxInt32) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r >= 0x7f || r == ':' || r == '%' })
}

// isCPURange checks "3" or "0-3".
func isCPURange(text string) bool {
	first, last, isRange := strings.Cut(text, "-")
	low, _ := ParseInt(first)
	return intIn(first, 0, 8191) && (!isRange || intIn(last, low, 8191))
}

// isReversed reports whether the text is a range of CPUs that runs backwards.
func isReversed(text string) bool {
	first, last, _ := strings.Cut(text, "-")
	return isCPURange(last + "-" + first)
}

func isURL(text string) bool {
	for _, scheme := range [...]string{"http://", "https://", "file:/", "info:", "man:"} {
		if rest, found := strings.CutPrefix(text, scheme); found {
			return rest != "" && !strings.ContainsFunc(rest, func(r rune) bool { return r > 0x7f })
		}
	}
	return false
}
