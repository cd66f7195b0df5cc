// Shows what import.meta holds in this version of Node, and lends its resolver.
export default import.meta;
