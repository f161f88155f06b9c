package format_test

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// What depends on other files, units and accounts is tested through the command, in runtimes.txtar.

func (lone) IsComplete() bool                        { return false }
func (lone) Service(systemd.Name) *systemd.Unit      { return nil }
func (lone) Layers(...string) *check.Layers          { return &check.Layers{} }
func (lone) LacksAccount(_, _ string) (string, bool) { return "", false }
func (lone) DropIns(string) []*source.Text           { return nil }
func (lone) FirewallFaults(string) []fault.Fault     { return nil }
func (lone) UsersWithKeys() []string                 { return nil }
func (lone) LacksGID(int, string) bool               { return false }
