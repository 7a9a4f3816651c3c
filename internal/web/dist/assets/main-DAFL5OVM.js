/*! Licences of the bundled libraries: ../licenses.txt */
import{Ma as t,Oa as r,ga as o,ha as p,sa as e}from"./chunk-XYIXBNSH.js";var m=new o;m.start();r(e(p.Provider,{value:m,children:e(t,{})}),document.getElementById("app"));
