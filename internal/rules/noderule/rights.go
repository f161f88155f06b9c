package noderule

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

const coreApp = oneshotApp + "User=core\n"

var notPermitted = &rule.Rule{
	ID:       "node/not-permitted",
	Severity: fault.Warning,
	Summary:  "A command runs as a user who may not do what it does",
	Explanation: `User= holds for all of a unit's commands but those with a "+" before the program. Such a user cannot write in
/etc, /run or /var/lib, nor in a folder that Ignition made for root. Only root can manage units, packages and accounts, and
sudo serves only the groups sudo and wheel, and those whom sudoers names.`,
	Bad:  coreApp + stamping,
	Good: coreApp + "ExecStart=+/usr/bin/touch /var/lib/app.stamp",
	Check: forJobs(func(p *rule.Pass, u unit, steps []step) {
		if u.Partial || u.Get("AmbientCapabilities") != nil && !u.namesOnly("AmbientCapabilities", "CAP_NET_BIND_SERVICE") {
			return
		}
		for _, s := range steps {
			if s.Optional || s.Elsewhere {
				continue
			}
			s.checkSudo(p)
			if user, isRootless := s.RunsAs(); isRootless {
				s.checkRights(p, cmp.Or(user, "a user"))
			}
		}
	}),
}

func (u unit) namesOnly(key, name string) bool { return len(u.List(key)) == 1 && u.names(key, name) }

func (s step) denied(at source.Span, message, says, hint string) fault.Fault {
	if !s.InShell && !s.of.on.IsUser() && s.User.Value == "" {
		hint += `, or write "+" before the program to run it as root`
	}
	return fault.Fault{Outcome: fault.Fails, Doubt: fault.Unsure, At: at, Message: message, Effect: s.failure(says), Hint: hint}
}

func (s step) checkSudo(p *rule.Pass) {
	i := slices.IndexFunc(s.Wrappers, func(wrapper source.Word) bool { return path.Base(wrapper.Value) == "sudo" })
	if i < 0 {
		return
	}
	n := s.of.on
	name, isRootless := s.ShellUser()
	user := n.Accounts().Users[name]
	if !isRootless || user == nil || name == "core" || !n.Complete || s.follows(opensShellOfOther) {
		return
	}
	isAdmin := func(group *source.Node) bool { return group.Unknown || lists.Get("sudo-groups").Has(group.Str()) }
	groups := append(slices.Clone(user.Node.Get("groups").List()), user.Node.Get("primaryGroup"))
	groups = slices.DeleteFunc(groups, func(group *source.Node) bool { return group == nil })
	mayBeListed := len(n.Folder("/etc/sudoers.d")) > 0 || n.Entry("/etc/sudoers") != nil || n.NamesAny(lists.Get("grant-rights"))
	if !slices.ContainsFunc(groups, isAdmin) && !mayBeListed && s.of.Get("SupplementaryGroups") == nil {
		s.of.report(p, fault.Fault{
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			At:      s.Wrappers[i].Span(),
			Message: fmt.Sprintf("%s calls sudo as %s, whom sudoers does not name", s.of.Name, say.Quote(name)),
			Effect:  s.failure("not in the sudoers file"),
			Hint:    "remove sudo, and choose the account with User=",
		})
	}
}

func opensShellOfOther(s *node.Step) bool { return s.Followed && s.User.Value != "" }

func (s step) checkRights(p *rule.Pass, user string) {
	n := s.of.on
	as := fmt.Sprintf("%s runs as %s", chain(s.Step), say.Value(user))
	if s.Has(shell.NeedsRoot) && len(n.Folder("/etc/polkit-1/rules.d")) == 0 && !s.Conditional && (n.Complete || s.Name() != "systemctl") {
		hint := "run it in a unit of root's"
		if s.Name() == "systemctl" && n.IsUser() {
			hint = "add --user, if the user's own units are meant"
		}
		s.of.report(p, s.denied(s.Argv[0].Span(), as+", and only root may do that", "Access denied", hint))
	}
	for _, name := range s.writtenPaths() {
		if closed := s.closedPart(name.Value); closed != "" {
			message := fmt.Sprintf("%s, and cannot write %s: %s is root's", as, say.Quote(name.Value), say.Value(closed))
			hint := "write in a folder of the user's, such as one from StateDirectory= or RuntimeDirectory="
			s.of.report(p, s.denied(name.Span(), message, "Permission denied", hint))
		}
	}
	for _, name := range s.readPaths() {
		if entry := n.Reached(name.Value); entry != nil && entry.Mode&0o004 == 0 && s.isRoots(entry) && entry.Kind == config.File {
			message := fmt.Sprintf("%s, and only root may read %s", as, say.Quote(name.Value))
			hint := "give it to " + say.Value(user) + ", with user.name in its entry"
			s.of.report(p, s.denied(name.Span(), message, "Permission denied", hint))
		}
	}
}

// writtenPaths are what the step writes or removes, and the PID files and sockets that it is given directly in /run.
func (s step) writtenPaths() (names []source.Word) {
	for _, effect := range s.Does {
		// The shell that opens a redirection is not under the sudo.
		isOwn := effect.Tool != "" || len(s.Wrappers) == 0
		changes := effect.Verb == shell.Writes || effect.Verb == shell.Downloads || effect.Verb == shell.Removes
		if changes && isOwn && !effect.Object.Unknown {
			names = append(names, effect.Object)
		}
	}
	if !s.IsUnderstood() && s.Exec.Line.Key == "ExecStart" && !s.Has(shell.RunsContainer) {
		for _, name := range s.Paths() {
			if !name.Unknown && path.Ext(name.Value) == ".pid" && path.Dir(s.of.on.Real(name.Value)) == "/run" {
				names = append(names, name)
			}
		}
	}
	return names
}

// readPaths are what the step needs, or is given as a file to read. A container's have a rule of their own.
func (s step) readPaths() []source.Word {
	names := append(s.Objects(shell.Needs), s.File)
	for i, argument := range s.Argv[1:] {
		option, value, isJoined := argument.Cut("=")
		if isJoined && shell.TakesFile(option.Value) {
			names = append(names, value)
		} else if shell.TakesFile(s.Argv[i].Value) {
			names = append(names, argument)
		}
	}
	return slices.DeleteFunc(names, func(name source.Word) bool {
		return name.Unknown || !path.IsAbs(name.Value) || s.Has(shell.RunsContainer)
	})
}

// isRoots reports whether an entry is root's and its group's, and nothing is seen to change that.
func (s step) isRoots(entry *config.Entry) bool {
	owner, _ := entry.Account("user")
	group, _ := entry.Account("group")
	n := s.of.on
	return owner == "" && group == "" && !entry.Extends && !n.IsLoose() && !n.ChangesOwners(entry.Path) && !n.ChangesMode(entry.Path)
}

// closedPart returns the file, or the nearest folder above it, if that is known to be closed to all but root.
func (s step) closedPart(name string) string {
	n := s.of.on
	real := n.Real(name)
	if s.of.asksForFolder(name) || s.of.Value("Group") == "root" {
		return ""
	}
	for part := range upwards(real) {
		entry := n.Reached(part)
		isFolderItself := part == real && (s.Has(shell.MakesParents) && (entry != nil || n.HasFolder(part)))
		user, _ := n.HomeOf(n.LikelyOS(), part)
		stockEntry, presence := n.Stock(n.LikelyOS(), part)
		switch {
		case isFolderItself || n.MountUnit(part) != nil || isInAny(part, lists.Get("open-folders")):
			return ""
		case entry != nil && s.isRoots(entry) && entry.Mode&0o002 == 0 && (part != real || !s.Has(shell.Removes)):
			return part
		case entry != nil || user != nil && user.Name != "root":
			return ""
		case presence == stock.Present && !n.ChangesOwners(real) && (part != real || stockEntry.Kind == stock.File):
			return part
		case presence.Possible(), part != real && !n.Complete, s.mayBeGiven(part):
			return ""
		}
	}
	return ""
}

// mayBeGiven reports whether something but the unit's own steps without root may make a path, and so give it to the user.
func (s step) mayBeGiven(name string) bool {
	sources := s.of.on.Walk().SourcesOf(name, s.Step)
	isOther := func(other *node.Step) bool {
		_, isRootless := other.RunsAs()
		return other.Job != s.Job || !isRootless
	}
	return sources.Unseen || slices.ContainsFunc(sources.Makers, isOther) || slices.ContainsFunc(sources.Others, isOther)
}
