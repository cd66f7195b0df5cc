// Lends Node's resolver of ES modules.
export default import.meta;
