package eval

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
)

// sentProject is a Project on its way to another process.
type sentProject struct {
	// Root and Home travel apart, since a path need not be UTF-8.
	Root, Home string
	// Config is JSON, as in a journal. gob would not tell an empty list from one that is not set.
	Config []byte
	// Settings are read from CUE's values first, since those cannot travel.
	Settings []Setting
	Gates    gateProfiles
}

// GobEncode implements gob.GobEncoder.
func (p *Project) GobEncode() ([]byte, error) {
	config, err := json.Marshal(p.Config)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = gob.NewEncoder(&b).Encode(sentProject{p.Root, p.Config.Home, config, p.Settings(), p.gates})
	return b.Bytes(), err
}

// GobDecode implements gob.GobDecoder.
func (p *Project) GobDecode(data []byte) error {
	var sent sentProject
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&sent); err != nil {
		return err
	}
	*p = Project{Root: sent.Root, settings: sent.Settings, gates: sent.Gates}
	err := json.Unmarshal(sent.Config, &p.Config)
	p.Config.Home = sent.Home
	return err
}
