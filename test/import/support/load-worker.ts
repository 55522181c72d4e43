import { loadCharacter } from 'phalanx-gpu';

onmessage = ({ data }) =>
  loadCharacter(data)
    .then(({ skeleton }) => skeleton.names, String)
    .then((result) => postMessage(result));
