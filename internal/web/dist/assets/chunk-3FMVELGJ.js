/*! Licences of the bundled libraries: ../licenses.txt */
function o(i){i.detail<2||(i.preventDefault(),i.stopPropagation())}export{o as a};
