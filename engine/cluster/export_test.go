package cluster

// Expire has the next State ask the cluster again.
func (c *Cluster) Expire() { c.polled.expire() }
