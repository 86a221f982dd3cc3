// Just enough of Streamlit's protocol to tell when a run starts and ends.
const wire = () => ({
  RERUN_SCRIPT: 11, // in BackMsg
  IS_AUTO_RERUN: 6, // in ClientState
  NEW_SESSION: 4, // in ForwardMsg
  SCRIPT_FINISHED: 6,
  SESSION_STATUS: 9,
  IS_RUNNING: 2, // in SessionStatus

  // Each field of a protobuf message, by number: its bytes, or its value if it is a number.
  fields(bytes) {
    const found = new Map();
    let at = 0;
    const varint = () => {
      for (let value = 0, scale = 1; ; scale *= 128) {
        value += (bytes[at] & 127) * scale;
        if (!(bytes[at++] & 128)) return value;
      }
    };
    while (at < bytes.length) {
      const tag = varint();
      const value = varint();
      found.set(tag >> 3, (tag & 7) === 2 ? bytes.subarray(at, (at += value)) : value);
    }
    return found;
  },
});
