package pydist_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/pydist"
)

func environmentOf(metadata map[string]string) *pydist.Environment {
	disk := hosttest.NewDisk(false)
	for path, text := range metadata {
		disk.Write("/site/"+path, []byte(text), false)
	}
	return pydist.New(host.New(disk, false), []string{"/site"})
}

func TestDemandsComeOnlyFromTheHeaders(t *testing.T) {
	demands := environmentOf(map[string]string{
		"a-1.dist-info/METADATA":    "requires-dist: My_Lib>=1\r\nRequires-Dist: my.lib[x]\r\n\r\nRequires-Dist: prose\r\n",
		"b-1.egg-info/requires.txt": "my-lib\n",
	}).Demands(pydist.Platform{})
	assert.Empty(t, demands.On("prose"))
	assert.Len(t, demands.On("my-lib"), 3)
}

func TestAnExtraIsCertainOnlyIfACertainRequirementAsksForIt(t *testing.T) {
	offering := func(extras map[string]string) (text string) {
		for extra, requirement := range extras {
			text += "Provides-Extra: " + extra + "\nRequires-Dist: " + requirement + "; extra == '" + extra + "'\n"
		}
		return text
	}
	e := environmentOf(map[string]string{
		"top-1.dist-info/METADATA": "Requires-Dist: a[all]\n",
		"a-1.dist-info/METADATA":   offering(map[string]string{"all": "a[gpu]", "gpu": "b[gpu]", "loop": "b[loop]"}),
		"b-1.dist-info/METADATA":   offering(map[string]string{"gpu": "a[all]", "loop": "a[loop]", "guessed": "absent"}),
		"c-1.dist-info/METADATA": offering(map[string]string{"cu12": "nvidia-cublas-cu12", "cu13": "nvidia-cublas", "test": "top"}) +
			"Requires-Dist: b[guessed]; extra == 'cu12'\n",
		"nvidia_cublas_cu12-12.4.dist-info/METADATA": "",
	})
	demands := e.Demands(pydist.Platform{})
	for name, extras := range map[string]map[string]pydist.Use{
		"a": {"all": pydist.Certain, "gpu": pydist.Certain, "loop": pydist.Unused},
		"b": {"gpu": pydist.Certain, "loop": pydist.Unused, "guessed": pydist.Evident},
		"c": {"cu12": pydist.Evident, "cu13": pydist.Unused, "test": pydist.Unused},
	} {
		for extra, use := range extras {
			assert.Equal(t, use, demands.UseOf(e.Named(name), extra), "%s[%s]", name, extra)
		}
	}
	assert.Len(t, demands.Of(e.Named("c")), 2)
	assert.Equal(t, "guessed", demands.On("absent")[0].Extra)
}
