package secret

import "strings"

// longestUserPart bounds the search from an @ back to the start of its URL.
const longestUserPart = 512

// urls finds the password in USER:PASSWORD@HOST, with a scheme or without. No URL parser helps, since the
// findings that show such a URL are mostly about a character that its password may not hold.
func (s *scanner) urls() {
	for at := until(s.data, 0, "@"); at < len(s.data); at = until(s.data, at+1, "@") {
		host := s.data[at+1:]
		if s.isEncoded(at) || hasPrefix(host, "sha256:", "sha512:") {
			continue
		}
		before := s.data[max(at-longestUserPart, 0):at]
		before = before[strings.LastIndexByte(before, '\n')+1:]
		password := passwordAfterScheme(before)
		if password == "" && (isAlnum(byteAt(host, 0)) || hasPrefix(host, "[", "$")) {
			password = passwordInWord(before[strings.LastIndexAny(before, blanks+quotes)+1:])
		}
		if password != "" && !isReference(password) && password != "PASSWORD" {
			s.add(extent{at - len(password), at})
		}
	}
}

// passwordAfterScheme returns the end of the text before an @ that is the password of a URL, if any is.
func passwordAfterScheme(before string) string {
	scheme := strings.LastIndex(before, "://")
	if scheme < 0 {
		return ""
	}
	userPart := before[scheme+len("://"):]
	user, password, found := strings.Cut(userPart, ":")
	const shortestToken = 16
	switch {
	case strings.ContainsAny(user, blanks+quotes+"/["):
		return ""
	case !found && len(user) >= shortestToken && !strings.Contains(user, "."):
		return user
	}
	// After a host and its port, an @ belongs to the path or to a later word.
	port := runEnd(password, 0, isDigit)
	startsPath := byteAt(password, port) == '/' && (isHost(user) || strings.ContainsAny(password, blanks))
	if port > 0 && port < len(password) && (isEnd(password[port:]) || startsPath) {
		return ""
	}
	// So it does once a whole URL has ended.
	if first := strings.IndexByte(password, '@'); first >= 0 && strings.ContainsAny(password[first:], blanks+quotes+",") {
		return ""
	}
	return password
}

func isHost(text string) bool {
	return text == "localhost" || strings.Contains(text, ".") && !strings.Contains(text, "@")
}

// passwordInWord is passwordAfterScheme for a word that has none, such as HTTP_PROXY=USER:PASSWORD.
func passwordInWord(word string) string {
	head, password, _ := strings.Cut(word, ":")
	user := head[strings.LastIndexAny(head, "=,([")+1:]
	if user == "" || user == "mailto" || strings.Contains(user, "/") || strings.HasPrefix(password, "/") {
		return ""
	}
	return password
}
