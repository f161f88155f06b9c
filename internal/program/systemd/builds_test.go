package systemd

import (
	"maps"
	"testing"
)

func TestEachMeasuredBuildHasItsOwnBit(t *testing.T) {
	want := map[string]Builds{
		"219": v219, "239a": early239, "239": v239, "240": v240, "241": v241,
		"242": v242, "243": v243, "252": v252, "257": v257, "262": v262,
	}
	got := map[string]Builds{}
	for _, build := range measuredBuilds() {
		got[build.name] = parseBuilds(build.name)
	}
	if !maps.Equal(got, want) {
		t.Errorf("the tables give %v, and the constants %v", got, want)
	}
	if all := parseBuilds(".."); all != every {
		t.Errorf("the tables have the builds %b, and every is %b", all, every)
	}
}

func TestAVersionGetsTheNewestBuildThatIsNotNewer(t *testing.T) {
	if BuildOf(239) != v239 || BuildOf(249) != v243 || BuildOf(999) != v262 {
		t.Errorf("239 is %b, 249 is %b and 999 is %b", BuildOf(239), BuildOf(249), BuildOf(999))
	}
}
